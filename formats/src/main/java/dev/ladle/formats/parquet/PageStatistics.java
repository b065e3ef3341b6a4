package dev.ladle.formats.parquet;

import dev.ladle.common.rows.Bytes;
import dev.ladle.common.rows.Vector;
import java.util.Arrays;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.internal.column.columnindex.BinaryTruncator;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.PrimitiveType;

/** The bounds and NULL count of one page. */
final class PageStatistics {
  static final int MAX_BOUND_BYTES = 256;

  private PageStatistics() {}

  /** {@code values} holds each of the page's values at least once, and no NULL. */
  static Statistics<?> of(PrimitiveType type, Vector source, long[] values, int count, int nulls) {
    // Bounds exclude NaN, and DuckDB treats NaN as the greatest number, so it would skip those
    // rows. Empty statistics make parquet-java write no bounds for the chunk.
    if (holdsNaN(type, values, count)) {
      return Statistics.getBuilderForReading(type).build();
    }
    Statistics<?> statistics = Statistics.createStats(type);
    statistics.incrementNumNulls(nulls);
    if (count == 0) {
      return statistics;
    }
    switch (type.getPrimitiveTypeName()) {
      // parquet-java has its own rules for signed zeros, so it sees every value.
      case FLOAT ->
          Arrays.stream(values, 0, count)
              .forEach(bits -> statistics.updateStats(Float.intBitsToFloat((int) bits)));
      case DOUBLE ->
          Arrays.stream(values, 0, count)
              .forEach(bits -> statistics.updateStats(Double.longBitsToDouble(bits)));
      case BINARY -> addBytes(type, source.heap().array(), values, count, statistics);
      default -> {
        for (long value :
            source.type().holdsBytes() ? Arrays.copyOf(values, count) : extremes(values, count)) {
          addFixed(type, source, value, statistics);
        }
      }
    }
    return statistics;
  }

  private static boolean holdsNaN(PrimitiveType type, long[] values, int count) {
    return switch (type.getPrimitiveTypeName()) {
      case FLOAT ->
          Arrays.stream(values, 0, count)
              .anyMatch(bits -> Float.isNaN(Float.intBitsToFloat((int) bits)));
      case DOUBLE ->
          Arrays.stream(values, 0, count)
              .anyMatch(bits -> Double.isNaN(Double.longBitsToDouble(bits)));
      default -> false;
    };
  }

  private static long[] extremes(long[] values, int count) {
    long min = values[0];
    long max = min;
    for (int i = 1; i < count; i++) {
      long value = values[i];
      if (value < min) {
        min = value;
      } else if (value > max) {
        max = value;
      }
    }
    return new long[] {min, max};
  }

  private static void addFixed(
      PrimitiveType type, Vector source, long value, Statistics<?> statistics) {
    switch (type.getPrimitiveTypeName()) {
      case BOOLEAN -> statistics.updateStats(value != 0);
      case INT32 -> statistics.updateStats((int) value);
      case INT64 -> statistics.updateStats(value);
      default -> {
        Bytes encoded = new Bytes();
        PlainValues.encode(type, source, new long[] {value}, 1, encoded);
        statistics.updateStats(
            Binary.fromConstantByteArray(Arrays.copyOf(encoded.array(), encoded.size())));
      }
    }
  }

  private static void addBytes(
      PrimitiveType type, byte[] heap, long[] slices, int count, Statistics<?> statistics) {
    long min = slices[0];
    long max = min;
    for (int i = 1; i < count; i++) {
      if (compare(heap, slices[i], max) > 0) {
        max = slices[i];
      } else if (compare(heap, slices[i], min) < 0) {
        min = slices[i];
      }
    }
    // Bounds stay in memory until the file ends, so a long value must not be kept whole.
    BinaryTruncator truncator = BinaryTruncator.getTruncator(type);
    statistics.updateStats(
        truncator.truncateMin(start(heap, min, 2 * MAX_BOUND_BYTES), MAX_BOUND_BYTES));
    Binary upper = truncator.truncateMax(start(heap, max, 2 * MAX_BOUND_BYTES), MAX_BOUND_BYTES);
    statistics.updateStats(
        upper.length() <= MAX_BOUND_BYTES ? upper : start(heap, max, Integer.MAX_VALUE));
  }

  /** Returns a copy of a value's first bytes, not ending inside a UTF-8 character. */
  private static Binary start(byte[] heap, long slice, int limit) {
    int offset = Vector.offsetOf(slice);
    int length = Math.min(Vector.lengthOf(slice), limit);
    while (length < Vector.lengthOf(slice)
        && length < limit + 3L
        && (heap[offset + length] & 0xC0) == 0x80) {
      length++;
    }
    return Binary.fromConstantByteArray(Arrays.copyOfRange(heap, offset, offset + length));
  }

  private static int compare(byte[] heap, long a, long b) {
    int left = Vector.offsetOf(a);
    int right = Vector.offsetOf(b);
    if (Vector.lengthOf(a) > 0 && Vector.lengthOf(b) > 0 && heap[left] != heap[right]) {
      return (heap[left] & 255) - (heap[right] & 255);
    }
    return Arrays.compareUnsigned(
        heap, left, left + Vector.lengthOf(a), heap, right, right + Vector.lengthOf(b));
  }
}
