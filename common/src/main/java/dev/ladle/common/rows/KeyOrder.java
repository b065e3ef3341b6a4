package dev.ladle.common.rows;

import dev.ladle.common.rows.ColumnType.Kind;
import java.util.Arrays;

/**
 * Finds the order of a batch's keys. It sorts plain longs that hold the start of each key above its
 * row number, and compares whole keys only where those starts are equal.
 */
final class KeyOrder {
  private KeyOrder() {}

  /** Returns the rows from the lowest key to the highest. Rows with equal keys keep their order. */
  static int[] of(Batch keys) {
    int rowBits = Integer.SIZE - Integer.numberOfLeadingZeros(keys.size());
    long[] sorted = starts(keys.column(0));
    narrow(sorted, Long.SIZE - 1 - rowBits);
    for (int row = 0; row < sorted.length; row++) {
      sorted[row] = sorted[row] << rowBits | row;
    }
    Arrays.sort(sorted);

    int[] order = new int[sorted.length];
    for (int from = 0, to = 0; from < order.length; from = to) {
      for (; to < order.length && sorted[to] >>> rowBits == sorted[from] >>> rowBits; to++) {
        order[to] = (int) (sorted[to] & ((1L << rowBits) - 1));
      }
      if (to - from > 1) {
        sortTies(keys, order, from, to);
      }
    }
    return order;
  }

  /**
   * Returns a number for each row that is never greater than that of a row with a greater value.
   */
  private static long[] starts(Vector column) {
    Kind kind = column.type().kind();
    boolean byBytes = kind == Kind.STRING || kind == Kind.BINARY;
    long[] starts = new long[column.size()];
    if (!byBytes && (column.type().holdsBytes() || kind == Kind.FLOAT || kind == Kind.DOUBLE)) {
      return starts;
    }
    int shared = byBytes ? sharedBytes(column) : 0;
    long least = Long.MAX_VALUE;
    for (int row = 0; row < starts.length; row++) {
      if (!column.isNull(row)) {
        starts[row] = byBytes ? eightBytes(column, row, shared) : column.value(row);
        least = Math.min(least, starts[row]);
      }
    }
    for (int row = 0; row < starts.length; row++) {
      starts[row] = column.isNull(row) ? 0 : starts[row] - least;
    }
    return starts;
  }

  /** Returns how many bytes all values begin with, as keys such as ORDER-2024-… do. */
  private static int sharedBytes(Vector column) {
    byte[] heap = column.heap().array();
    int model = -1;
    int shared = Integer.MAX_VALUE;
    for (int row = 0; row < column.size() && shared > 0; row++) {
      if (!column.isNull(row)) {
        int at = Vector.offsetOf(column.value(row));
        model = model < 0 ? at : model;
        shared = Math.min(shared, Vector.lengthOf(column.value(row)));
        int differs = Arrays.mismatch(heap, model, model + shared, heap, at, at + shared);
        shared = differs < 0 ? shared : differs;
      }
    }
    return shared;
  }

  private static long eightBytes(Vector column, int row, int skipped) {
    byte[] heap = column.heap().array();
    int offset = Vector.offsetOf(column.value(row));
    int length = Vector.lengthOf(column.value(row));
    long bytes = 0;
    for (int i = skipped; i < skipped + Long.BYTES; i++) {
      bytes = bytes << 8 | (i < length ? heap[offset + i] & 255 : 0);
    }
    // Bytes order as unsigned numbers.
    return bytes ^ Long.MIN_VALUE;
  }

  /** Drops as many low bits as it takes for all of these unsigned numbers to fit. */
  private static void narrow(long[] numbers, int bits) {
    long all = 0;
    for (long number : numbers) {
      all |= number;
    }
    int excess = Math.max(0, Long.SIZE - Long.numberOfLeadingZeros(all) - bits);
    for (int i = 0; i < numbers.length; i++) {
      numbers[i] >>>= excess;
    }
  }

  private static void sortTies(Batch keys, int[] order, int from, int to) {
    Integer[] rows = new Integer[to - from];
    Arrays.setAll(rows, i -> order[from + i]);
    Arrays.sort(rows, (a, b) -> keys.compareRows(a, keys, b));
    for (int i = 0; i < rows.length; i++) {
      order[from + i] = rows[i];
    }
  }
}
