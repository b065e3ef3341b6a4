package dev.ladle.common.rows;

import static java.util.Objects.requireNonNullElse;

import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Words;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The type of a stored column. {@link Vector} says how each is held in memory. */
public record ColumnType(Kind kind, int precision, int scale) {
  /** The families of types. Only DECIMAL has a precision and scale. */
  public enum Kind {
    BOOLEAN,
    TINYINT,
    SMALLINT,
    INT,
    BIGINT,
    FLOAT,
    DOUBLE,
    DECIMAL,
    DATE,
    TIME,
    /** A wall-clock reading in no zone. */
    TIMESTAMP,
    /** An instant. */
    TIMESTAMP_UTC,
    /** An instant, in the encoding that Hive 2 and 3 read. */
    TIMESTAMP_INT96,
    STRING,
    BINARY
  }

  public static final int MAX_LONG_DIGITS = 18;
  public static final int MAX_PARQUET_DIGITS = 38;
  public static final int MAX_DIGITS = 65;
  private static final Pattern TEXT =
      Pattern.compile("(\\w+)\\s*(?:\\(\\s*(\\d{1,9})\\s*(?:,\\s*(\\d{1,9})\\s*)?\\))?");

  public static ColumnType of(Kind kind) {
    return new ColumnType(kind, 0, 0);
  }

  public static ColumnType decimal(int precision, int scale) {
    if (precision < 1 || precision > MAX_DIGITS || scale < 0 || scale > precision) {
      throw new UsageException(
          "decimal(%s,%s) is not a type: use 1 to 65 digits, and a scale no greater.",
          precision, scale);
    }
    return new ColumnType(Kind.DECIMAL, precision, scale);
  }

  /** Reads Hive's spelling of a type, or what {@link #toString} wrote. */
  public static ColumnType parse(String text) {
    Matcher type = TEXT.matcher(text.strip().toUpperCase(Locale.ROOT));
    String name = type.matches() ? type.group(1) : "";
    return switch (name) {
      case "DECIMAL", "NUMERIC" ->
          decimal(
              Integer.parseInt(requireNonNullElse(type.group(2), "10")),
              Integer.parseInt(requireNonNullElse(type.group(3), "0")));
      case "INTEGER" -> of(Kind.INT);
      case "LONG" -> of(Kind.BIGINT);
      case "VARCHAR", "CHAR", "TEXT" -> of(Kind.STRING);
      case "DATETIME" -> of(Kind.TIMESTAMP);
      default ->
          Stream.of(Kind.values())
              .filter(kind -> kind.name().equals(name))
              .findFirst()
              .map(ColumnType::of)
              .orElseThrow(
                  () ->
                      new UsageException(
                          "Unknown column type "
                              + Words.quoted(text.strip())
                              + ". Use boolean, tinyint, smallint, int, bigint, float, double,"
                              + " decimal(p,s), date, time, timestamp, string or binary."));
    };
  }

  /** True if values are byte ranges rather than longs. */
  public boolean holdsBytes() {
    return switch (kind) {
      case STRING, BINARY, TIME -> true;
      case DECIMAL -> precision > MAX_LONG_DIGITS;
      default -> false;
    };
  }

  /** True if values are held and stored as UTF-8 text. */
  public boolean isText() {
    return kind == Kind.STRING || kind == Kind.TIME || precision > MAX_PARQUET_DIGITS;
  }

  public boolean isInstant() {
    return kind == Kind.TIMESTAMP_UTC || kind == Kind.TIMESTAMP_INT96;
  }

  /** Returns the width of an integer type, or 0 for any other. */
  public int integerBits() {
    return switch (kind) {
      case TINYINT -> 8;
      case SMALLINT -> 16;
      case INT -> 32;
      case BIGINT -> 64;
      default -> 0;
    };
  }

  /** Returns the fewest bytes that hold every unscaled value of this decimal, with its sign. */
  public int decimalBytes() {
    return (int) Math.ceil((precision * Math.log(10) / Math.log(2) + 1) / 8);
  }

  @Override
  public String toString() {
    return kind == Kind.DECIMAL
        ? "decimal(" + precision + "," + scale + ")"
        : kind.name().toLowerCase(Locale.ROOT);
  }
}
