package dev.ladle.common.rows;

import java.util.BitSet;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Rows held column by column. */
public final class Batch {
  private final Schema schema;
  private final Vector[] columns;

  public Batch(Schema schema) {
    this(
        schema,
        schema.columns().stream().map(column -> new Vector(column.type())).toArray(Vector[]::new));
  }

  /** Makes a view of existing vectors. */
  public Batch(Schema schema, Vector[] columns) {
    this.schema = schema;
    this.columns = columns;
  }

  /** Returns a view of the vector that {@code column} gives for each position of the schema. */
  public static Batch of(Schema schema, IntFunction<Vector> column) {
    return new Batch(
        schema, IntStream.range(0, schema.size()).mapToObj(column).toArray(Vector[]::new));
  }

  public Schema schema() {
    return schema;
  }

  public Vector column(int index) {
    return columns[index];
  }

  public int size() {
    return columns[0].size();
  }

  public boolean isEmpty() {
    return size() == 0;
  }

  public long memoryBytes() {
    long bytes = 0;
    for (Vector column : columns) {
      bytes += column.memoryBytes();
    }
    return bytes;
  }

  /** Makes room for {@code total} rows like those that it holds. */
  public void reserve(int total) {
    double more = (double) (total - size()) / size();
    for (Vector column : columns) {
      column.reserve(total, (int) (column.heap().size() * more));
    }
  }

  public void clear() {
    for (Vector column : columns) {
      column.clear();
    }
  }

  public void addRow(Batch source, int row) {
    for (int i = 0; i < columns.length; i++) {
      columns[i].addFrom(source.columns[i], row);
    }
  }

  public void addRange(Batch source, int from, int to) {
    for (int i = 0; i < columns.length; i++) {
      columns[i].addRange(source.columns[i], from, to);
    }
  }

  public Batch copy(int from, int to) {
    Batch copy = new Batch(schema);
    copy.addRange(this, from, to);
    return copy;
  }

  public boolean sameRow(int row, Batch other, int otherRow) {
    for (int i = 0; i < columns.length; i++) {
      if (!columns[i].same(row, other.columns[i], otherRow)) {
        return false;
      }
    }
    return true;
  }

  /** Orders two rows by every column in turn. Meant for batches of {@linkplain Key#of keys}. */
  public int compareRows(int row, Batch other, int otherRow) {
    for (int i = 0; i < columns.length; i++) {
      int order = columns[i].compare(row, other.columns[i], otherRow);
      if (order != 0) {
        return order;
      }
    }
    return 0;
  }

  /**
   * Searches sorted keys for the first row of {@code [from, to)} that is not below the given one.
   */
  public int firstAtOrAfter(int from, int to, Batch other, int otherRow) {
    return search(from, to, other, otherRow, 0);
  }

  /** Searches sorted keys for the first row of {@code [from, to)} that is above the given one. */
  public int firstAfter(int from, int to, Batch other, int otherRow) {
    return search(from, to, other, otherRow, 1);
  }

  // The search doubles its step before it bisects, because in a merge the answer is usually near.
  private int search(int from, int to, Batch other, int otherRow, int leastOrder) {
    int low = from;
    int high = from;
    for (int step = 1; high < to && compareRows(high, other, otherRow) < leastOrder; step *= 2) {
      low = high + 1;
      high += step;
    }
    high = Math.min(high, to);
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (compareRows(middle, other, otherRow) < leastOrder) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  public void remove(BitSet rows) {
    for (Vector column : columns) {
      column.remove(rows);
    }
  }

  void reorder(int[] order) {
    for (Vector column : columns) {
      column.reorder(order);
    }
  }
}
