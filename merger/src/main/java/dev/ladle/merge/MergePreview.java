package dev.ladle.merge;

import dev.ladle.partition.Dataset;
import dev.ladle.rows.Schema;
import java.time.Instant;
import java.util.List;

/** What a merge will make of its inputs, found before any row is read. */
public final class MergePreview {
  private MergePreview() {}

  /**
   * An empty result with the merge's columns. It fails as the merge would if the rules do not suit
   * them.
   */
  public static Base of(Base base, Schema tableRows, MergeRules rules) {
    Dataset old = base.data();
    Layer layer =
        new Layer(
            new Dataset(old.directory(), old.format(), tableRows, List.of(), List.of(), false),
            Layer.Role.TABLE_ROWS);
    Shape shape = Shape.of(base, List.of(layer), rules, old.format(), Instant.now());
    Resolver unused = new Resolver(shape);
    return new Base(
        new Dataset(old.directory(), old.format(), shape.schema(), List.of(), List.of(), false),
        shape.describe());
  }
}
