package dev.ladle.formats.parquet;

import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.LittleEndian;
import dev.ladle.common.rows.Vector;
import java.util.Arrays;

/** Finds a column chunk's distinct values, and gives up early where a dictionary will not pay. */
final class DictionaryBuilder {
  private static final int MAX_ENTRIES = 1 << 14;
  private static final int MAX_BYTES = 1 << 20;
  private static final int TRIAL_ROWS = 4096;
  private static final int SLOT_BITS = 15;
  private static final int MEMO_BITS = 10;
  private static final long NO_SLICE = -1;
  private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;

  private final short[] slots = new short[1 << SLOT_BITS];
  private final long[] entries = new long[MAX_ENTRIES];
  private final long[] memoSlices = new long[1 << MEMO_BITS];
  private final int[] memoIds = new int[1 << MEMO_BITS];
  private int[] ids = new int[0];
  private int size;

  /** True if the rows are worth a dictionary. If so, this holds it until the next call. */
  boolean build(Vector column, int from, int to) {
    if (column.type().kind() == ColumnType.Kind.BOOLEAN) {
      return false;
    }
    if (ids.length < to) {
      ids = new int[to];
    }
    Arrays.fill(slots, (short) 0);
    Arrays.fill(memoSlices, NO_SLICE);
    size = 0;
    int trialEnd = Math.min(to, from + TRIAL_ROWS);
    int tried = assign(column, from, trialEnd);
    return size > 0 && size <= tried * 3 / 4 && assign(column, trialEnd, to) >= 0;
  }

  /** Returns how many rows were not NULL, or -1 if the dictionary grew too large. */
  private int assign(Vector column, int from, int to) {
    long[] values = column.values();
    boolean[] nulls = column.nulls();
    boolean holdsBytes = column.type().holdsBytes();
    byte[] heap = column.heap().array();
    int present = 0;
    long bytes = 0;
    for (int row = from; row < to; row++) {
      if (nulls[row]) {
        continue;
      }
      present++;
      long value = values[row];
      // Rows decoded from a dictionary share their slices, so their bytes need not be compared.
      int memo = (int) ((value * GOLDEN_RATIO) >>> (64 - MEMO_BITS));
      if (holdsBytes && memoSlices[memo] == value) {
        ids[row] = memoIds[memo];
        continue;
      }
      int slot =
          (int) (((holdsBytes ? hash(heap, value) : value) * GOLDEN_RATIO) >>> (64 - SLOT_BITS));
      int id = slots[slot] - 1;
      while (id >= 0 && entries[id] != value && !(holdsBytes && equal(heap, entries[id], value))) {
        slot = (slot + 1) & (slots.length - 1);
        id = slots[slot] - 1;
      }
      if (id < 0) {
        bytes += holdsBytes ? Vector.lengthOf(value) : 0;
        if (size == MAX_ENTRIES || bytes > MAX_BYTES) {
          return -1;
        }
        id = size++;
        entries[id] = value;
        slots[slot] = (short) size;
      }
      ids[row] = id;
      memoSlices[memo] = value;
      memoIds[memo] = id;
    }
    return present;
  }

  private static long hash(byte[] heap, long slice) {
    int at = Vector.offsetOf(slice);
    int end = at + Vector.lengthOf(slice);
    long hash = 0;
    for (; at + 8 <= end; at += 8) {
      hash = Long.rotateLeft(hash * GOLDEN_RATIO, 31) ^ LittleEndian.getLong(heap, at);
    }
    for (; at < end; at++) {
      hash = hash * 257 + heap[at];
    }
    return hash;
  }

  private static boolean equal(byte[] heap, long a, long b) {
    return Arrays.equals(
        heap,
        Vector.offsetOf(a),
        Vector.offsetOf(a) + Vector.lengthOf(a),
        heap,
        Vector.offsetOf(b),
        Vector.offsetOf(b) + Vector.lengthOf(b));
  }

  int size() {
    return size;
  }

  long[] entries() {
    return entries;
  }

  /** Returns the id of each row that is not NULL, by row. */
  int[] ids() {
    return ids;
  }

  int idWidth() {
    return Math.max(1, 32 - Integer.numberOfLeadingZeros(size - 1));
  }
}
