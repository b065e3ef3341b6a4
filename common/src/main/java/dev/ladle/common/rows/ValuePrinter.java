package dev.ladle.common.rows;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.ladle.common.run.Words;
import java.time.LocalDate;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Prints values as Sqoop does, straight into bytes. */
public final class ValuePrinter {
  private static final byte[] TRUE = "true".getBytes(US_ASCII);
  private static final byte[] FALSE = "false".getBytes(US_ASCII);
  private static final long[] POWERS_OF_TEN =
      LongStream.iterate(1, power -> power * 10).limit(19).toArray();

  private ValuePrinter() {}

  /** Returns a value for people and messages. */
  public static String show(Vector vector, int row) {
    if (vector.isNull(row)) {
      return "NULL";
    }
    Bytes text = new Bytes();
    print(vector, row, text);
    return text.toString();
  }

  /** Returns a row for messages, such as {@code shop=1, sku='a'}. */
  public static String describe(Batch batch, int row) {
    StringJoiner text = new StringJoiner(", ");
    for (int i = 0; i < batch.schema().size(); i++) {
      Vector column = batch.column(i);
      boolean quote =
          column.type().holdsBytes() && column.type().precision() == 0 && !column.isNull(row);
      text.add(
          batch.schema().name(i)
              + "="
              + (quote ? Words.quoted(show(column, row)) : show(column, row)));
    }
    return text.toString();
  }

  /** Prints a value that is not NULL. Instants print in UTC. */
  public static void print(Vector vector, int row, Bytes out) {
    ColumnType type = vector.type();
    long value = vector.value(row);
    switch (type.kind()) {
      case BOOLEAN -> out.add(value != 0 ? TRUE : FALSE);
      case TINYINT, SMALLINT, INT, BIGINT -> integer(value, out);
      case FLOAT -> out.add(Float.toString(Float.intBitsToFloat((int) value)).getBytes(US_ASCII));
      case DOUBLE -> out.add(Double.toString(Double.longBitsToDouble(value)).getBytes(US_ASCII));
      case DECIMAL -> {
        if (type.holdsBytes()) {
          out.add(Decimals.get(vector, row).toPlainString().getBytes(US_ASCII));
        } else {
          decimal(value, type.scale(), out);
        }
      }
      case DATE -> date(value, out);
      case TIMESTAMP, TIMESTAMP_UTC, TIMESTAMP_INT96 -> {
        wholeSeconds(value, out);
        shortestFraction((int) Math.floorMod(value, Days.MICROS_PER_SECOND), out);
      }
      case STRING, TIME ->
          out.add(vector.heap().array(), Vector.offsetOf(value), Vector.lengthOf(value));
      case BINARY ->
          hexPairs(vector.heap().array(), Vector.offsetOf(value), Vector.lengthOf(value), out);
    }
  }

  private static void integer(long value, Bytes out) {
    if (value == Long.MIN_VALUE) {
      out.add(Long.toString(value).getBytes(US_ASCII));
    } else {
      decimal(value, 0, out);
    }
  }

  private static void decimal(long unscaled, int scale, Bytes out) {
    if (unscaled < 0) {
      out.add('-');
    }
    long magnitude = Math.abs(unscaled);
    long whole = scale == 0 ? magnitude : magnitude / POWERS_OF_TEN[scale];
    int width = 1;
    while (width < POWERS_OF_TEN.length && whole >= POWERS_OF_TEN[width]) {
      width++;
    }
    digits(whole, width, out);
    if (scale > 0) {
      out.add('.');
      digits(magnitude - whole * POWERS_OF_TEN[scale], scale, out);
    }
  }

  /** Prints the last {@code width} digits of a value that is not negative. */
  public static void digits(long value, int width, Bytes out) {
    int start = out.extend(width);
    byte[] text = out.array();
    long rest = value;
    for (int at = start + width - 1; at >= start; at--) {
      long tens = rest / 10;
      text[at] = (byte) ('0' + rest - tens * 10);
      rest = tens;
    }
  }

  private static void date(long days, Bytes out) {
    LocalDate date = LocalDate.ofEpochDay(days);
    if (date.getYear() < 1
        || date.getYear()
            > 9999) { // The year before 1 gets a sign too, which tells it from a zero date.
      out.add(((date.getYear() == 0 ? "+" : "") + date).getBytes(US_ASCII));
      return;
    }
    digits(date.getYear(), 4, out);
    twoDigits('-', date.getMonthValue(), out);
    twoDigits('-', date.getDayOfMonth(), out);
  }

  /** Prints a time such as {@code 2024-02-29 01:02:03}. */
  public static void wholeSeconds(long micros, Bytes out) {
    long days = Math.floorDiv(micros, Days.MICROS_PER_DAY);
    int second = (int) ((micros - days * Days.MICROS_PER_DAY) / Days.MICROS_PER_SECOND);
    date(days, out);
    twoDigits(' ', second / 3600, out);
    twoDigits(':', second / 60 % 60, out);
    twoDigits(':', second % 60, out);
  }

  public static void twoDigits(char before, int value, Bytes out) {
    int at = out.extend(3);
    byte[] text = out.array();
    text[at] = (byte) before;
    text[at + 1] = (byte) ('0' + value / 10);
    text[at + 2] = (byte) ('0' + value % 10);
  }

  /** Prints a point and the fraction without its trailing zeros, but at least one digit. */
  public static void shortestFraction(int micros, Bytes out) {
    int width = micros == 0 ? 1 : 6;
    int rest = micros;
    for (; width > 1 && rest % 10 == 0; width--) {
      rest /= 10;
    }
    out.add('.');
    digits(rest, width, out);
  }

  /**
   * Prints a point and exactly {@code width} digits, as MySQL does, or nothing for a width of 0.
   */
  public static void fixedFraction(int micros, int width, Bytes out) {
    if (width > 0) {
      out.add('.');
      digits(micros / POWERS_OF_TEN[6 - width], width, out);
    }
  }

  private static void hexPairs(byte[] bytes, int offset, int length, Bytes out) {
    int at = out.extend(Math.max(0, length * 3 - 1));
    byte[] text = out.array();
    for (int i = 0; i < length; i++) {
      if (i > 0) {
        text[at++] = ' ';
      }
      text[at++] = (byte) Character.forDigit(bytes[offset + i] >> 4 & 15, 16);
      text[at++] = (byte) Character.forDigit(bytes[offset + i] & 15, 16);
    }
  }

  /** Returns each value of a row. */
  public static List<String> showAll(Batch rows, int row) {
    return IntStream.range(0, rows.schema().size())
        .mapToObj(column -> show(rows.column(column), row))
        .toList();
  }
}
