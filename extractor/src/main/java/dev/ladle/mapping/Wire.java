package dev.ladle.mapping;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.mysql.cj.MysqlType;
import dev.ladle.rows.Bytes;
import dev.ladle.rows.ColumnType;
import dev.ladle.rows.Days;
import dev.ladle.rows.Decimals;
import dev.ladle.rows.LittleEndian;
import dev.ladle.rows.ValuePrinter;
import dev.ladle.rows.Vector;
import java.math.BigDecimal;
import java.util.Arrays;

/** The forms that values take in MySQL's binary protocol. */
enum Wire {
  INTEGER,
  FLOATING,
  DATE,
  TIME,
  BYTES;

  static final long INVALID = Long.MIN_VALUE;

  static Wire of(int typeId) {
    return switch (typeId) {
      case MysqlType.FIELD_TYPE_TINY,
          MysqlType.FIELD_TYPE_SHORT,
          MysqlType.FIELD_TYPE_INT24,
          MysqlType.FIELD_TYPE_LONG,
          MysqlType.FIELD_TYPE_LONGLONG,
          MysqlType.FIELD_TYPE_YEAR ->
          INTEGER;
      case MysqlType.FIELD_TYPE_FLOAT, MysqlType.FIELD_TYPE_DOUBLE -> FLOATING;
      case MysqlType.FIELD_TYPE_DATE,
          MysqlType.FIELD_TYPE_DATETIME,
          MysqlType.FIELD_TYPE_TIMESTAMP ->
          DATE;
      case MysqlType.FIELD_TYPE_TIME -> TIME;
      default -> BYTES;
    };
  }

  // By length, because a view may send a wider integer than it declares.
  static long signed(byte[] wire) {
    return switch (wire.length) {
      case 8 -> LittleEndian.getLong(wire, 0);
      case 4 -> LittleEndian.getInt(wire, 0);
      case 2 -> wire[1] << 8 | (wire[0] & 255);
      default -> wire[0];
    };
  }

  static long unsigned(byte[] wire) {
    return signed(wire) & (-1L >>> (64 - 8 * wire.length));
  }

  static double floating(byte[] wire) {
    return wire.length == 4
        ? Float.intBitsToFloat(LittleEndian.getInt(wire, 0))
        : Double.longBitsToDouble(LittleEndian.getLong(wire, 0));
  }

  /** Days since 1970, or {@link Days#INVALID}. */
  static int days(byte[] wire) {
    return wire.length < 4
        ? Days.INVALID
        : Days.since1970((wire[1] & 255) << 8 | (wire[0] & 255), wire[2], wire[3]);
  }

  /** A wall clock in microseconds, or {@link #INVALID}. Parts that are zero are not sent. */
  static long micros(byte[] wire) {
    int days = days(wire);
    if (days == Days.INVALID) {
      return INVALID;
    }
    long seconds = wire.length < 7 ? 0 : wire[4] * 3600L + wire[5] * 60L + wire[6];
    return days * Days.MICROS_PER_DAY
        + seconds * Days.MICROS_PER_SECOND
        + (wire.length < 11 ? 0 : LittleEndian.getInt(wire, 7));
  }

  /** Prints a TIME up to its seconds, and returns its microseconds. */
  static int printTime(byte[] sent, Bytes out) {
    byte[] wire = Arrays.copyOf(sent, 12);
    int hours = LittleEndian.getInt(wire, 1) * 24 + wire[5];
    if (wire[0] != 0) {
      out.add('-');
    }
    ValuePrinter.digits(hours, hours > 99 ? 3 : 2, out);
    ValuePrinter.twoDigits(':', wire[6], out);
    ValuePrinter.twoDigits(':', wire[7], out);
    return LittleEndian.getInt(wire, 8);
  }

  static void addDecimal(byte[] wire, Vector into) {
    ColumnType type = into.type();
    int point = type.scale() == 0 ? wire.length : wire.length - type.scale() - 1;
    int first = wire[0] == '-' ? 1 : 0;
    boolean usual =
        !type.holdsBytes() && point > first && point - first <= type.precision() - type.scale();
    long unscaled = 0;
    for (int i = first; usual && i < wire.length; i++) {
      if (i == point) {
        usual = wire[i] == '.';
      } else {
        usual = wire[i] >= '0';
        unscaled = unscaled * 10 + (wire[i] - '0');
      }
    }
    if (usual) {
      into.add(first == 1 ? -unscaled : unscaled);
    } else {
      Decimals.add(into, new BigDecimal(new String(wire, US_ASCII)));
    }
  }
}
