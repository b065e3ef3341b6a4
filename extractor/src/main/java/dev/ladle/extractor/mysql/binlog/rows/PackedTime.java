package dev.ladle.extractor.mysql.binlog.rows;

import com.mysql.cj.MysqlType;
import dev.ladle.common.rows.Days;
import dev.ladle.extractor.mysql.binlog.events.EventBytes;
import java.util.Locale;

/**
 * A date, a time or both, whose fields need not make a real one. A TIME has only a clock, of up to
 * 838 hours.
 */
record PackedTime(
    boolean negative, int year, int month, int day, int hour, int minute, int second, int micros) {
  private static final int FRACTION_BITS = 24;

  static PackedTime ofDate(long packed) {
    return new PackedTime(
        false, (int) (packed >> 9), (int) (packed >> 5 & 15), (int) (packed & 31), 0, 0, 0, 0);
  }

  /** Reads the form that MySQL uses in memory and in JSON. */
  static PackedTime of(long packed, boolean hasDate) {
    long whole = Math.abs(packed) >> FRACTION_BITS;
    long date = hasDate ? whole >> 17 : 0;
    long clock = whole - (date << 17);
    return new PackedTime(
        packed < 0,
        (int) (date >> 5) / 13,
        (int) (date >> 5) % 13,
        (int) (date & 31),
        (int) (clock >> 12),
        (int) (clock >> 6 & 63),
        (int) (clock & 63),
        (int) (Math.abs(packed) & (1 << FRACTION_BITS) - 1));
  }

  /**
   * Reads a column's DATETIME or TIME: one big-endian number, offset by half of its range, whose
   * last bytes are the fraction.
   */
  static PackedTime of(byte[] bytes, int at, LoggedType type) {
    long signed = EventBytes.bigEndian(bytes, at, type.size()) - (1L << (8 * type.size() - 1));
    int bits = 8 * fractionBytes(type);
    long packed =
        Math.abs(signed) >> bits << FRACTION_BITS
            | micros(Math.abs(signed) & (1L << bits) - 1, type);
    return of(signed < 0 ? -packed : packed, type.code() == MysqlType.FIELD_TYPE_DATETIME);
  }

  /** Returns a column's TIMESTAMP in microseconds since 1970. */
  static long instant(byte[] bytes, int at, LoggedType type) {
    return EventBytes.bigEndian(bytes, at, 4) * Days.MICROS_PER_SECOND
        + micros(EventBytes.bigEndian(bytes, at + 4, fractionBytes(type)), type);
  }

  private static int fractionBytes(LoggedType type) {
    return (type.digits() + 1) / 2;
  }

  private static long micros(long fraction, LoggedType type) {
    return fraction * (type.digits() <= 2 ? 10_000 : type.digits() <= 4 ? 100 : 1);
  }

  long clockMicros() {
    return (negative ? -1 : 1)
        * (((hour * 60L + minute) * 60 + second) * Days.MICROS_PER_SECOND + micros);
  }

  String dateText() {
    return String.format(Locale.ROOT, "%04d-%02d-%02d", year, month, day);
  }

  String clockText() {
    return String.format(
        Locale.ROOT, "%s%02d:%02d:%02d.%06d", negative ? "-" : "", hour, minute, second, micros);
  }
}
