package dev.ladle.extractor.mysql.binlog.events;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ladle.common.run.LadleException;

/** Reads the fields of an event, which are little-endian unless a method says otherwise. */
public final class EventBytes {
  private final byte[] bytes;
  private final int end;
  private int at;

  public EventBytes(byte[] bytes, int offset, int length) {
    this.bytes = bytes;
    this.at = offset;
    this.end = offset + length;
  }

  public byte[] array() {
    return bytes;
  }

  public int position() {
    return at;
  }

  public int remaining() {
    return end - at;
  }

  /** Passes over some bytes, and returns where they start. */
  public int skip(int length) {
    if (length < 0 || length > end - at) {
      throw new LadleException(
          "An event of the binary log is shorter than its contents need. Check the log with"
              + " mysqlbinlog, and run once with --full.");
    }
    at += length;
    return at - length;
  }

  public long fixed(int length) {
    return littleEndian(bytes, skip(length), length);
  }

  public int oneByte() {
    return bytes[skip(1)] & 255;
  }

  public static long littleEndian(byte[] bytes, int at, int length) {
    long value = 0;
    for (int i = length - 1; i >= 0; i--) {
      value = value << 8 | (bytes[at + i] & 255);
    }
    return value;
  }

  public static long bigEndian(byte[] bytes, int at, int length) {
    long value = 0;
    for (int i = 0; i < length; i++) {
      value = value << 8 | (bytes[at + i] & 255);
    }
    return value;
  }

  /** Reads a number whose first byte is its value, or else says how long it is. */
  public int packed() {
    int first = oneByte();
    return first < 251 ? first : (int) fixed(first == 252 ? 2 : first == 253 ? 3 : 8);
  }

  /** Reads a number whose lowest set bits count its further bytes. */
  long variable() {
    int further = Integer.numberOfTrailingZeros(~(bytes[at] & 255));
    if (further == 8) {
      skip(1);
      return fixed(8);
    }
    return fixed(further + 1) >>> (further + 1);
  }

  public String text(int length) {
    return new String(bytes, skip(length), length, UTF_8);
  }
}
