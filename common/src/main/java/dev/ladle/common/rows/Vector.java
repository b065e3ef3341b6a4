package dev.ladle.common.rows;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.math.BigDecimal;
import java.util.Arrays;
import java.util.BitSet;

/**
 * One column of a batch: a long and a NULL flag for each row.
 *
 * <p>The long is the value itself for integers and booleans, the raw bits of a float or double,
 * days or microseconds since 1970, or the unscaled value of a decimal of up to 18 digits. For types
 * that {@linkplain ColumnType#holdsBytes hold bytes} it is a {@linkplain #slice slice} of the heap,
 * which rows may share. Decimals of up to 38 digits are there in big-endian two's complement, and
 * wider ones as text. The long of a NULL is 0.
 */
public final class Vector {
  private final ColumnType type;
  private final boolean holdsBytes;
  private final Bytes heap = new Bytes();
  private long[] values = new long[4];
  private boolean[] nulls = new boolean[4];
  private int size;

  public Vector(ColumnType type) {
    this.type = type;
    this.holdsBytes = type.holdsBytes();
  }

  public static long slice(int offset, int length) {
    return (long) offset << 32 | length;
  }

  public static Vector ofNulls(ColumnType type, int rows) {
    Vector nulls = new Vector(type);
    for (int row = 0; row < rows; row++) {
      nulls.addNull();
    }
    return nulls;
  }

  public static int offsetOf(long slice) {
    return (int) (slice >>> 32);
  }

  public static int lengthOf(long slice) {
    return (int) slice;
  }

  public ColumnType type() {
    return type;
  }

  public int size() {
    return size;
  }

  public long[] values() {
    return values;
  }

  public boolean[] nulls() {
    return nulls;
  }

  public Bytes heap() {
    return heap;
  }

  public boolean isNull(int row) {
    return nulls[row];
  }

  public long value(int row) {
    return values[row];
  }

  public byte[] bytes(int row) {
    int offset = offsetOf(values[row]);
    return Arrays.copyOfRange(heap.array(), offset, offset + lengthOf(values[row]));
  }

  public long memoryBytes() {
    return size * 9L + heap.size();
  }

  public void clear() {
    size = 0;
    heap.clear();
  }

  /** Makes room in one step, because growing gradually leaves twice as much garbage. */
  public void reserve(int rows, int heapBytes) {
    if (rows > values.length) {
      grow(rows);
    }
    heap.reserve(heapBytes);
  }

  /** Adds {@code rows} rows for the caller to fill, and returns the first. */
  public int extend(int rows) {
    int start = size;
    if (rows > values.length - start) {
      grow(start + rows);
    }
    size = start + rows;
    return start;
  }

  private void grow(int rows) {
    int capacity = Math.max(rows, values.length + Math.min(values.length, 1 << 15));
    values = Arrays.copyOf(values, capacity);
    nulls = Arrays.copyOf(nulls, capacity);
  }

  public void add(long value) {
    int row = extend(1);
    values[row] = value;
    nulls[row] = false;
  }

  public void addNull() {
    int row = extend(1);
    values[row] = 0;
    nulls[row] = true;
  }

  public void addBytes(byte[] bytes) {
    addBytes(bytes, 0, bytes.length);
  }

  public void addBytes(byte[] bytes, int offset, int length) {
    add(slice(heap.size(), length));
    heap.add(bytes, offset, length);
  }

  /** Adds, as one value, all that was written to the heap from {@code start} on. */
  public void addHeapFrom(int start) {
    add(slice(start, heap.size() - start));
  }

  public void addFrom(Vector source, int row) {
    setFrom(extend(1), source, row);
  }

  public void setFrom(int row, Vector source, int sourceRow) {
    long value = source.values[sourceRow];
    nulls[row] = source.nulls[sourceRow];
    values[row] = holdsBytes && !nulls[row] ? adopt(source, value) : value;
  }

  public void addRange(Vector source, int from, int to) {
    int start = extend(to - from);
    System.arraycopy(source.nulls, from, nulls, start, to - from);
    System.arraycopy(source.values, from, values, start, to - from);
    if (holdsBytes) {
      for (int row = start; row < size; row++) {
        values[row] = nulls[row] ? 0 : adopt(source, values[row]);
      }
    }
  }

  private long adopt(Vector source, long slice) {
    int offset = heap.size();
    heap.add(source.heap.array(), offsetOf(slice), lengthOf(slice));
    return slice(offset, lengthOf(slice));
  }

  /** Closes up the rows in place. Their bytes stay in the heap, unused. */
  void remove(BitSet rows) {
    int kept = 0;
    for (int from = rows.nextClearBit(0), to; from < size; from = rows.nextClearBit(to)) {
      to = rows.nextSetBit(from) < 0 ? size : rows.nextSetBit(from);
      System.arraycopy(values, from, values, kept, to - from);
      System.arraycopy(nulls, from, nulls, kept, to - from);
      kept += to - from;
    }
    size = kept;
  }

  /** Puts the row that was at {@code order[i]} at {@code i}. */
  void reorder(int[] order) {
    long[] oldValues = Arrays.copyOf(values, size);
    boolean[] oldNulls = Arrays.copyOf(nulls, size);
    for (int row = 0; row < size; row++) {
      values[row] = oldValues[order[row]];
      nulls[row] = oldNulls[order[row]];
    }
  }

  /** True if two values are the same to the bit. NULL is the same as NULL. */
  public boolean same(int row, Vector other, int otherRow) {
    if (nulls[row] != other.nulls[otherRow]) {
      return false;
    }
    long a = values[row];
    long b = other.values[otherRow];
    return holdsBytes
        ? Arrays.equals(
            heap.array(),
            offsetOf(a),
            offsetOf(a) + lengthOf(a),
            other.heap.array(),
            offsetOf(b),
            offsetOf(b) + lengthOf(b))
        : a == b;
  }

  /** Orders two values of one type: NULL first, numbers by value, text as unsigned bytes. */
  public int compare(int row, Vector other, int otherRow) {
    if (nulls[row] || other.nulls[otherRow]) {
      return Boolean.compare(other.nulls[otherRow], nulls[row]);
    }
    long a = values[row];
    long b = other.values[otherRow];
    if (holdsBytes) {
      return compareSlices(a, other, b);
    }
    ColumnType.Kind kind = type.kind();
    if (kind == ColumnType.Kind.DOUBLE) {
      return Double.compare(Double.longBitsToDouble(a), Double.longBitsToDouble(b));
    }
    if (kind == ColumnType.Kind.FLOAT) {
      return Float.compare(Float.intBitsToFloat((int) a), Float.intBitsToFloat((int) b));
    }
    return Long.compare(a, b);
  }

  private int compareSlices(long a, Vector other, long b) {
    byte[] left = heap.array();
    byte[] right = other.heap.array();
    if (type.kind() != ColumnType.Kind.STRING && type.kind() != ColumnType.Kind.BINARY) {
      if (type.isText()) {
        return asNumber(left, a).compareTo(asNumber(right, b));
      }
      if (left[offsetOf(a)] != right[offsetOf(b)]) {
        return Byte.compare(left[offsetOf(a)], right[offsetOf(b)]);
      }
    }
    return Arrays.compareUnsigned(
        left,
        offsetOf(a),
        offsetOf(a) + lengthOf(a),
        right,
        offsetOf(b),
        offsetOf(b) + lengthOf(b));
  }

  // A TIME without its colons is a number that orders as the time does.
  private static BigDecimal asNumber(byte[] heap, long slice) {
    return new BigDecimal(
        new String(heap, offsetOf(slice), lengthOf(slice), US_ASCII).replace(":", ""));
  }
}
