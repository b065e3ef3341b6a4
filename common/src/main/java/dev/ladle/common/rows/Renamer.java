package dev.ladle.common.rows;

import java.util.Map;

/** Gives columns new names. Those that the map lacks keep theirs. */
public record Renamer(Map<String, String> names) implements BatchTransform {
  @Override
  public Schema schema(Schema input) {
    return new Schema(
        input.columns().stream()
            .map(
                column ->
                    new Column(names.getOrDefault(column.name(), column.name()), column.type()))
            .toList());
  }

  @Override
  public Batch apply(Batch rows) {
    return Batch.of(schema(rows.schema()), rows::column);
  }
}
