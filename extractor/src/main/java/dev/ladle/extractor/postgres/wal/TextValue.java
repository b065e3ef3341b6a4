package dev.ladle.extractor.postgres.wal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ladle.common.rows.Days;
import dev.ladle.common.rows.Vector;
import dev.ladle.extractor.postgres.types.PostgresType;
import dev.ladle.extractor.schema.SourceType;
import dev.ladle.extractor.values.StoredColumn;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDate;
import java.util.HexFormat;

/**
 * Stores one column's values, which the log has as PostgreSQL prints them, as a binary COPY of the
 * same would be stored.
 */
record TextValue(SourceType type, StoredColumn stored) {
  void add(byte[] bytes, int at, int length, Vector into) {
    if (type.holdsCharacters()) {
      stored.addBytes(bytes, at, length, into);
      return;
    }
    String text = new String(bytes, at, length, UTF_8);
    try {
      switch (type.family()) {
        case INTEGER, YEAR -> stored.addLong(Long.parseLong(text), into);
        case BIT -> stored.addLong(text.equals("t") ? 1 : 0, into);
        case FLOAT -> stored.addLong(Float.floatToRawIntBits(Float.parseFloat(text)), into);
        case DOUBLE -> stored.addLong(Double.doubleToRawLongBits(Double.parseDouble(text)), into);
        case DECIMAL -> addDecimal(text, into);
        case TIME -> stored.addTimeOfDay(micros(text, 0, text.length()) * 1000, into);
        case DATE, DATETIME, TIMESTAMP -> addMoment(text, into);
        default -> {
          byte[] value = HexFormat.of().parseHex(text, 2, text.length());
          stored.addBytes(value, 0, value.length, into);
        }
      }
    } catch (ArithmeticException | IllegalArgumentException e) {
      // The cause would quote the value, which may be a masked one.
      throw stored.misfit(new ArithmeticException());
    }
  }

  private void addDecimal(String text, Vector into) {
    if (PostgresType.isMoney(type)) {
      // Each locale has its own signs, but all print every digit.
      BigDecimal amount = new BigDecimal(new BigInteger(text.replaceAll("\\D", "")), type.scale());
      stored.addDecimal(text.contains("-") || text.contains("(") ? amount.negate() : amount, into);
    } else if (Character.isDigit(text.charAt(text.length() - 1))) {
      stored.addDecimal(new BigDecimal(text), into);
    } else {
      stored.addSpecial(text, into);
    }
  }

  /** Reads {@code YEAR-MM-DD}, and then perhaps a time, an offset and BC. */
  private void addMoment(String text, Vector into) {
    if (text.endsWith("infinity")) {
      stored.addSpecial(text, into);
      return;
    }
    boolean early = text.endsWith(" BC");
    int end = text.length() - (early ? 3 : 0);
    int dash = text.indexOf('-');
    int year = Integer.parseInt(text, 0, dash, 10);
    LocalDate date =
        LocalDate.of(
            early ? 1 - year : year,
            Integer.parseInt(text, dash + 1, dash + 3, 10),
            Integer.parseInt(text, dash + 4, dash + 6, 10));
    if (type.family() == SourceType.Family.DATE) {
      stored.addDate(date.toEpochDay(), into);
      return;
    }
    int sign =
        type.family() == SourceType.Family.TIMESTAMP
            ? Math.max(text.lastIndexOf('+'), text.lastIndexOf('-'))
            : end;
    long offset =
        sign == end ? 0 : micros(text, sign + 1, end) * (text.charAt(sign) == '-' ? -1 : 1);
    stored.addMoment(
        date.atStartOfDay().plusNanos((micros(text, dash + 7, sign) - offset) * 1000), into);
  }

  /** Reads hours, and as many as there are of minutes, seconds and a fraction. */
  private static long micros(String text, int from, int to) {
    long seconds = 0;
    for (int at = from; at < from + 9; at += 3) {
      seconds = seconds * 60 + (at < to ? Integer.parseInt(text, at, at + 2, 10) : 0);
    }
    long fraction = 0;
    for (int at = from + 9; at < from + 15; at++) {
      fraction = fraction * 10 + (at < to ? text.charAt(at) - '0' : 0);
    }
    return seconds * Days.MICROS_PER_SECOND + fraction;
  }
}
