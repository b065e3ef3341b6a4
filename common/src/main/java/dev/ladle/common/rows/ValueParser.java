package dev.ladle.common.rows;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads what {@link ValuePrinter} and Hive print. Nothing is rounded, clipped or guessed. */
public final class ValueParser {
  /** The text is not a value of the column's type. The message says what would be. */
  public static final class BadValueException extends Exception {
    BadValueException(String expected) {
      super(expected);
    }
  }

  private static final int MAX_SCALAR_LENGTH = 2000;
  private static final Pattern TIME = Pattern.compile("-?\\d{2,3}:[0-5]\\d:[0-5]\\d(\\.\\d{1,6})?");
  private static final Pattern FLOATING =
      Pattern.compile("[-+]?(NaN|Infinity|(\\d+\\.?\\d*|\\.\\d+)([eE][-+]?\\d+)?)");
  private static final Pattern NOT_ZERO = Pattern.compile("[-+0.]*[1-9]");
  private static final Pattern DATE_TIME =
      Pattern.compile(
          "(\\d{4}|[-+]\\d{4,7})[-/](\\d\\d?)[-/](\\d\\d?)(?:["
              + " T](\\d\\d?):([0-5]\\d)(?::([0-5]\\d)(?:\\.(\\d{1,6})0*)?)?)?");
  private static final HexFormat HEX_PAIRS = HexFormat.ofDelimiter(" ");

  private ValueParser() {}

  /** Adds one value. Spaces around anything but a string are ignored. */
  public static void parse(String text, Vector into) throws BadValueException {
    ColumnType type = into.type();
    String value = text.strip();
    try {
      // Parsing a number takes time that grows with the square of its length.
      require(
          value.length() <= MAX_SCALAR_LENGTH
              || type.kind() == ColumnType.Kind.STRING
              || type.kind() == ColumnType.Kind.BINARY);
      switch (type.kind()) {
        case STRING -> into.addBytes(text.getBytes(UTF_8));
        case BOOLEAN -> into.add(truth(value));
        case TINYINT, SMALLINT, INT, BIGINT -> into.add(integer(value, type.integerBits()));
        case FLOAT ->
            into.add(
                Float.floatToRawIntBits(
                    (float) inRange(Float.parseFloat(matching(FLOATING, value).group()), value)));
        case DOUBLE ->
            into.add(
                Double.doubleToRawLongBits(
                    inRange(Double.parseDouble(matching(FLOATING, value).group()), value)));
        case DECIMAL -> Decimals.add(into, new BigDecimal(value));
        case DATE -> into.add(date(value));
        case TIME -> into.addBytes(matching(TIME, value).group().getBytes(US_ASCII));
        case TIMESTAMP, TIMESTAMP_UTC, TIMESTAMP_INT96 -> into.add(micros(value));
        case BINARY -> into.addBytes(HEX_PAIRS.parseHex(value));
      }
    } catch (IllegalArgumentException | ArithmeticException | DateTimeException e) {
      throw new BadValueException(expected(type));
    }
  }

  private static String expected(ColumnType type) {
    return switch (type.kind()) {
      case BOOLEAN -> "true or false";
      case TINYINT, SMALLINT, INT, BIGINT ->
          "a whole number that fits " + type + ", in digits alone";
      case FLOAT, DOUBLE, DECIMAL ->
          "a number that fits " + type + ", with a decimal point and no grouping";
      case DATE -> "a real date written year first, as in 2024-02-29";
      case TIME -> "a time such as 07:08:09";
      case TIMESTAMP, TIMESTAMP_UTC, TIMESTAMP_INT96 ->
          "a real time written year first, as in 2024-02-29 07:08:09, to the microsecond at most";
      case STRING, BINARY -> "bytes in hex, as in 00 ff 7f";
    };
  }

  private static Matcher matching(Pattern pattern, String text) {
    Matcher matcher = pattern.matcher(text);
    require(matcher.matches());
    return matcher;
  }

  private static void require(boolean valid) {
    if (!valid) {
      throw new IllegalArgumentException();
    }
  }

  private static long truth(String text) {
    boolean truth = text.equalsIgnoreCase("true") || text.equals("1");
    require(truth || text.equalsIgnoreCase("false") || text.equals("0"));
    return truth ? 1 : 0;
  }

  private static long integer(String text, int bits) {
    long value = Long.parseLong(text);
    require(value << (64 - bits) >> (64 - bits) == value);
    return value;
  }

  private static double inRange(double value, String text) {
    require(!Double.isInfinite(value) || text.endsWith("Infinity"));
    require(value != 0 || !NOT_ZERO.matcher(text).lookingAt());
    return value;
  }

  private static long date(String text) {
    Matcher parts = matching(DATE_TIME, text);
    require(microsOfDay(parts, text) == 0);
    return Math.toIntExact(days(parts, text));
  }

  private static long days(Matcher parts, String text) {
    int year = number(parts, 1, text);
    // Only a year with its sign may lie outside 1 to 9999, so 0000 is still no year.

    if (!Character.isDigit(text.charAt(0))) {
      return LocalDate.of(year, number(parts, 2, text), number(parts, 3, text)).toEpochDay();
    }
    int days = Days.since1970(year, number(parts, 2, text), number(parts, 3, text));
    require(days != Days.INVALID);
    return days;
  }

  private static long micros(String text) {
    Matcher parts = matching(DATE_TIME, text);
    return Math.addExact(
        Math.multiplyExact(days(parts, text), Days.MICROS_PER_DAY), microsOfDay(parts, text));
  }

  private static long microsOfDay(Matcher parts, String text) {
    int hour = number(parts, 4, text);
    require(hour < 24);
    int fraction = number(parts, 7, text);
    for (int digits = parts.end(7) - parts.start(7); digits < 6; digits++) {
      fraction *= 10;
    }
    long seconds = hour * 3600L + number(parts, 5, text) * 60L + number(parts, 6, text);
    return seconds * Days.MICROS_PER_SECOND + fraction;
  }

  private static int number(Matcher parts, int group, String text) {
    return parts.start(group) < 0
        ? 0
        : Integer.parseInt(text, parts.start(group), parts.end(group), 10);
  }
}
