package dev.ladle.common.rows;

import java.util.List;

/**
 * Hashes rows by value. Each step mixes all 64 bits, so that sums over different rows do not agree
 * by any pattern in them.
 */
public final class RowHasher {
  private static final long OF_NULL = 0x9E3779B97F4A7C15L;

  private RowHasher() {}

  public static long[] hash(Batch rows, List<String> columns) {
    long[] hashes = new long[rows.size()];
    for (String name : columns) {
      Vector column = rows.column(rows.schema().indexOf(name));
      if (column.type().holdsBytes()) {
        addBytes(column, hashes);
      } else {
        addNumbers(column, hashes);
      }
    }
    return hashes;
  }

  private static void addNumbers(Vector column, long[] hashes) {
    long[] values = column.values();
    boolean[] nulls = column.nulls();
    for (int row = 0; row < hashes.length; row++) {
      hashes[row] = nulls[row] ? ofNull(hashes[row]) : mix(hashes[row] + 1 + values[row]);
    }
  }

  private static void addBytes(Vector column, long[] hashes) {
    long[] values = column.values();
    boolean[] nulls = column.nulls();
    byte[] heap = column.heap().array();
    for (int row = 0; row < hashes.length; row++) {
      hashes[row] =
          nulls[row]
              ? ofNull(hashes[row])
              : ofBytes(
                  hashes[row], heap, Vector.offsetOf(values[row]), Vector.lengthOf(values[row]));
    }
  }

  private static long ofNull(long seed) {
    return mix(mix(seed ^ OF_NULL));
  }

  private static long ofBytes(long seed, byte[] heap, int offset, int length) {
    long hash = mix(seed + 1 + length);
    int at = offset;
    int end = offset + length;
    for (; at <= end - Long.BYTES; at += Long.BYTES) {
      hash = mix(hash + LittleEndian.getLong(heap, at));
    }
    long rest = 1;
    for (; at < end; at++) {
      rest = rest << Byte.SIZE | (heap[at] & 0xFF);
    }
    return mix(hash + rest);
  }

  // This is SplitMix64's finaliser.
  private static long mix(long value) {
    long bits = (value ^ (value >>> 30)) * 0xBF58476D1CE4E5B9L;
    bits = (bits ^ (bits >>> 27)) * 0x94D049BB133111EBL;
    return bits ^ (bits >>> 31);
  }
}
