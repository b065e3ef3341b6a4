package dev.ladle.common.rows;

import java.util.List;

/** Applies several transforms in order. */
public record Chain(List<BatchTransform> steps) implements BatchTransform {
  @Override
  public Schema schema(Schema input) {
    Schema schema = input;
    for (BatchTransform step : steps) {
      schema = step.schema(schema);
    }
    return schema;
  }

  @Override
  public Batch apply(Batch input) {
    Batch rows = input;
    for (BatchTransform step : steps) {
      rows = step.apply(rows);
    }
    return rows;
  }
}
