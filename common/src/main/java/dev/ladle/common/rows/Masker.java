package dev.ladle.common.rows;

import java.util.Map;

/** Masks some columns, by name. */
public record Masker(Map<String, Mask> masks) implements BatchTransform {
  @Override
  public Schema schema(Schema input) {
    return new Schema(
        input.columns().stream()
            .map(
                column ->
                    masks.containsKey(column.name())
                        ? new Column(column.name(), ColumnType.of(ColumnType.Kind.STRING))
                        : column)
            .toList());
  }

  @Override
  public Batch apply(Batch rows) {
    return masks.isEmpty()
        ? rows
        : Batch.of(
            schema(rows.schema()),
            i -> {
              Mask mask = masks.get(rows.schema().name(i));
              return mask == null ? rows.column(i) : mask.apply(rows.column(i));
            });
  }
}
