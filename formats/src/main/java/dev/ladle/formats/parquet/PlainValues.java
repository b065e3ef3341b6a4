package dev.ladle.formats.parquet;

import dev.ladle.common.rows.Bytes;
import dev.ladle.common.rows.LittleEndian;
import dev.ladle.common.rows.Vector;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.util.Arrays;
import org.apache.parquet.schema.PrimitiveType;

/** Parquet's PLAIN encoding of a {@link Vector}'s longs, NULLs left out. */
final class PlainValues {
  private PlainValues() {}

  static void encode(PrimitiveType type, Vector source, long[] values, int count, Bytes out) {
    switch (type.getPrimitiveTypeName()) {
      case BOOLEAN ->
          RleHybrid.pack(
              Arrays.stream(values, 0, count).mapToInt(value -> (int) value).toArray(),
              count,
              1,
              (count + 7) / 8,
              out);
      case INT32, FLOAT -> {
        int at = out.extend(4 * count);
        byte[] bytes = out.array();
        for (int i = 0; i < count; i++) {
          LittleEndian.putInt(bytes, at + 4 * i, (int) values[i]);
        }
      }
      case INT64, DOUBLE -> {
        int at = out.extend(8 * count);
        longsAt(out.array(), at, count).put(values, 0, count);
      }
      case INT96 -> {
        int at = out.extend(12 * count);
        for (int i = 0; i < count; i++) {
          ParquetTypes.putInt96(out.array(), at + 12 * i, values[i]);
        }
      }
      case FIXED_LEN_BYTE_ARRAY -> encodeDecimals(type.getTypeLength(), source, values, count, out);
      case BINARY -> encodeBytes(source.heap().array(), values, count, out);
    }
  }

  private static void encodeDecimals(
      int width, Vector source, long[] values, int count, Bytes out) {
    int at = out.extend(width * count);
    byte[] bytes = out.array();
    boolean wide = source.type().holdsBytes();
    for (int i = 0; i < count; i++, at += width) {
      long value = values[i];
      if (wide) {
        System.arraycopy(source.heap().array(), Vector.offsetOf(value), bytes, at, width);
      } else {
        for (int b = width - 1; b >= 0; b--, value >>= 8) {
          bytes[at + b] = (byte) value;
        }
      }
    }
  }

  private static void encodeBytes(byte[] heap, long[] slices, int count, Bytes out) {
    int total = 4 * count;
    for (int i = 0; i < count; i++) {
      total += Vector.lengthOf(slices[i]);
    }
    int at = out.extend(total);
    byte[] bytes = out.array();
    for (int i = 0; i < count; i++) {
      int length = Vector.lengthOf(slices[i]);
      LittleEndian.putInt(bytes, at, length);
      System.arraycopy(heap, Vector.offsetOf(slices[i]), bytes, at + 4, length);
      at += 4 + length;
    }
  }

  /** Returns where the values end. Slices point into {@code in}, which must be the heap. */
  static int decode(
      PrimitiveType type,
      boolean holdsBytes,
      byte[] in,
      int start,
      long[] values,
      int offset,
      int count) {
    int at = start;
    int end = offset + count;
    switch (type.getPrimitiveTypeName()) {
      case BOOLEAN -> {
        for (int i = 0; i < count; i++) {
          values[offset + i] = in[at + (i >> 3)] >> (i & 7) & 1;
        }
        at += (count + 7) / 8;
      }
      case INT32, FLOAT -> {
        for (int i = offset; i < end; i++, at += 4) {
          values[i] = LittleEndian.getInt(in, at);
        }
      }
      case INT64, DOUBLE -> {
        longsAt(in, at, count).get(values, offset, count);
        at += 8 * count;
      }
      case INT96 -> {
        for (int i = offset; i < end; i++, at += 12) {
          values[i] = ParquetTypes.getInt96(in, at);
        }
      }
      case FIXED_LEN_BYTE_ARRAY -> {
        int width = type.getTypeLength();
        for (int i = offset; i < end; i++, at += width) {
          values[i] = holdsBytes ? Vector.slice(at, width) : bigEndian(in, at, width);
        }
      }
      case BINARY -> {
        for (int i = offset; i < end; i++) {
          int length = LittleEndian.getInt(in, at);
          values[i] = Vector.slice(at + 4, length);
          at += 4 + length;
        }
      }
    }
    return at;
  }

  private static long bigEndian(byte[] in, int at, int width) {
    long value = in[at];
    for (int b = 1; b < width; b++) {
      value = value << 8 | (in[at + b] & 255);
    }
    return value;
  }

  private static LongBuffer longsAt(byte[] bytes, int at, int count) {
    return ByteBuffer.wrap(bytes, at, 8 * count).order(ByteOrder.LITTLE_ENDIAN).asLongBuffer();
  }
}
