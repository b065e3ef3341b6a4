package dev.ladle.common.rows;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Problem;
import java.util.Arrays;

/** A growable byte array whose storage is open to the loops that fill it. */
public final class Bytes {
  // One column may fill a whole row group, and would otherwise be grown anew for each of them.
  private static final int KEPT_CAPACITY = 32 << 20;
  private static final byte[] EMPTY = {};

  private byte[] array = EMPTY;
  private int size;

  /** Returns the storage. Anything that adds bytes may replace it. */
  public byte[] array() {
    return array;
  }

  public int size() {
    return size;
  }

  public void truncate(int newSize) {
    size = newSize;
  }

  /** Empties this, and lets go of storage that only an outsized value needed. */
  public void clear() {
    size = 0;
    if (array.length > KEPT_CAPACITY) {
      array = EMPTY;
    }
  }

  /** Makes room for {@code length} more bytes, and for a few that may follow them. */
  void reserve(int length) {
    if (length > array.length - size) {
      grow(length + Math.min(length / 16, 1 << 20));
    }
  }

  /** Adds {@code length} bytes of no particular value and returns where they start. */
  public int extend(int length) {
    int start = size;
    if (length > array.length - start) {
      grow(length);
    }
    size = start + length;
    return start;
  }

  private void grow(int length) {
    long needed = (long) size + length;
    long generous = Math.max(needed, array.length + (array.length >> 1) + 64L);
    if (needed > Integer.MAX_VALUE - 16) {
      throw new LadleException("A column holds a value too large to handle; the limit is 1 GiB.")
          .as(Problem.VALUE_TOO_LARGE);
    }
    array = Arrays.copyOf(array, (int) Math.min(generous, Integer.MAX_VALUE - 16));
  }

  public void add(int oneByte) {
    int at = extend(1);
    array[at] = (byte) oneByte;
  }

  public void add(byte[] bytes) {
    add(bytes, 0, bytes.length);
  }

  public void add(byte[] bytes, int offset, int length) {
    int at = extend(length);
    System.arraycopy(bytes, offset, array, at, length);
  }

  @Override
  public String toString() {
    return new String(array, 0, size, UTF_8);
  }
}
