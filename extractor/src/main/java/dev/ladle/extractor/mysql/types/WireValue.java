package dev.ladle.extractor.mysql.types;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ladle.common.rows.Bytes;
import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.Days;
import dev.ladle.common.rows.Decimals;
import dev.ladle.common.rows.LittleEndian;
import dev.ladle.common.rows.ValuePrinter;
import dev.ladle.common.rows.Vector;
import java.math.BigDecimal;

/** One value as MySQL's binary protocol sent it: a view of bytes that lie elsewhere. */
final class WireValue {
  static final long INVALID = Long.MIN_VALUE;

  private byte[] bytes = {};
  private int at;
  private int length;

  static WireValue of(byte[] whole) {
    WireValue value = new WireValue();
    value.lookIn(whole);
    value.moveTo(0, whole.length);
    return value;
  }

  void lookIn(byte[] packet) {
    bytes = packet;
  }

  void moveTo(int offset, int newLength) {
    at = offset;
    length = newLength;
  }

  // The length decides, because a view may send a wider integer than it declares.
  long signed() {
    return switch (length) {
      case 8 -> LittleEndian.getLong(bytes, at);
      case 4 -> LittleEndian.getInt(bytes, at);
      case 2 -> bytes[at + 1] << 8 | (bytes[at] & 255);
      default -> bytes[at];
    };
  }

  long unsigned() {
    return signed() & (-1L >>> (64 - 8 * length));
  }

  double floating() {
    return length == 4
        ? Float.intBitsToFloat(LittleEndian.getInt(bytes, at))
        : Double.longBitsToDouble(LittleEndian.getLong(bytes, at));
  }

  /** Days since 1970, or {@link Days#INVALID}. */
  int days() {
    return length < 4
        ? Days.INVALID
        : Days.since1970(
            (bytes[at + 1] & 255) << 8 | (bytes[at] & 255), bytes[at + 2], bytes[at + 3]);
  }

  /**
   * Returns a wall clock in microseconds, or {@link #INVALID}. Parts that are zero are not sent.
   */
  long micros() {
    int days = days();
    if (days == Days.INVALID) {
      return INVALID;
    }
    long seconds = length < 7 ? 0 : bytes[at + 4] * 3600L + bytes[at + 5] * 60L + bytes[at + 6];
    return days * Days.MICROS_PER_DAY
        + seconds * Days.MICROS_PER_SECOND
        + (length < 11 ? 0 : LittleEndian.getInt(bytes, at + 7));
  }

  /** Prints a TIME up to its seconds, and returns its microseconds. */
  int printTime(Bytes out) {
    byte[] time = new byte[12];
    System.arraycopy(bytes, at, time, 0, length);
    int hours = LittleEndian.getInt(time, 1) * 24 + time[5];
    if (time[0] != 0) {
      out.add('-');
    }
    ValuePrinter.digits(hours, hours > 99 ? 3 : 2, out);
    ValuePrinter.twoDigits(':', time[6], out);
    ValuePrinter.twoDigits(':', time[7], out);
    return LittleEndian.getInt(time, 8);
  }

  boolean isUtf8() {
    return Utf8.isValid(bytes, at, at + length);
  }

  Utf8.Repaired repaired() {
    return Utf8.repair(bytes, at, at + length);
  }

  String text() {
    return new String(bytes, at, length, UTF_8);
  }

  void addBytes(Vector into) {
    into.addBytes(bytes, at, length);
  }

  void addDecimal(Vector into) {
    ColumnType type = into.type();
    int end = at + length;
    int point = type.scale() == 0 ? end : end - type.scale() - 1;
    int first = bytes[at] == '-' ? at + 1 : at;
    boolean usual =
        !type.holdsBytes() && point > first && point - first <= type.precision() - type.scale();
    long unscaled = 0;
    for (int i = first; usual && i < end; i++) {
      if (i == point) {
        usual = bytes[i] == '.';
      } else {
        usual = bytes[i] >= '0';
        unscaled = unscaled * 10 + (bytes[i] - '0');
      }
    }
    if (usual) {
      into.add(first > at ? -unscaled : unscaled);
    } else {
      Decimals.add(into, new BigDecimal(text()));
    }
  }
}
