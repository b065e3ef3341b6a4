package dev.ladle.common.rows;

import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** The columns that identify and order the rows of a schema. */
public final class Key {
  private final int[] positions;
  private final Schema schema;

  public Key(Schema rows, List<String> names) {
    positions = names.stream().mapToInt(name -> rows.require(name, "--merge-key")).toArray();
    schema = new Schema(IntStream.of(positions).mapToObj(rows.columns()::get).toList());
  }

  /** Returns the key's own columns. */
  public Schema schema() {
    return schema;
  }

  /** Returns a view of a batch's key columns, which follows the batch as it changes. */
  public Batch of(Batch rows) {
    return of(rows::column);
  }

  public Batch of(IntFunction<Vector> columns) {
    return new Batch(schema, IntStream.of(positions).mapToObj(columns).toArray(Vector[]::new));
  }

  /** True if each key in {@code [from, to)} is above the one before it. */
  public boolean ascends(Batch rows, int from, int to) {
    Batch keys = of(rows);
    for (int row = from + 1; row < to; row++) {
      if (keys.compareRows(row - 1, keys, row) >= 0) {
        return false;
      }
    }
    return true;
  }

  /** Sorts in place. Rows with equal keys keep their order. */
  public void sort(Batch rows) {
    if (!ascends(rows, 0, rows.size())) {
      rows.reorder(KeyOrder.of(of(rows)));
    }
  }
}
