package dev.ladle.common.rows;

/** Leaves rows as they are. */
public record Identity() implements BatchTransform {
  @Override
  public Batch apply(Batch input) {
    return input;
  }
}
