package dev.ladle.mysql;

import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A column's type in MySQL.
 *
 * @param declared as SHOW COLUMNS prints it
 * @param size the bits of an integer or BIT, the digits of a DECIMAL, or a time's fraction digits
 */
public record MySqlType(String declared, Family family, int size, int scale, boolean unsigned) {
  /** Types that are read, compared and hashed alike. */
  public enum Family {
    INTEGER,
    YEAR,
    BIT,
    DECIMAL,
    FLOAT,
    DOUBLE,
    DATE,
    DATETIME,
    TIMESTAMP,
    TIME,
    TEXT,
    ENUM,
    JSON,
    BINARY,
    SPATIAL
  }

  private static final Pattern DECLARED =
      Pattern.compile("(\\w+)(?:\\((\\d+)(?:,(\\d+))?\\))?(.*)", Pattern.DOTALL);

  private static final Map<String, Long> LARGE_OBJECTS =
      Map.of("tiny", 255L, "", 65_535L, "medium", 16_777_215L, "long", 4_294_967_295L);

  public static MySqlType parse(String declared) {
    Matcher parts = DECLARED.matcher(declared.toLowerCase(Locale.ROOT));
    String name = parts.matches() ? parts.group(1) : "";
    Family family = family(name);
    int size =
        switch (name) {
          case "tinyint" -> 8;
          case "smallint" -> 16;
          case "mediumint" -> 24;
          case "int", "integer" -> 32;
          case "bigint" -> 64;
          default -> number(parts.group(2));
        };
    return new MySqlType(
        declared,
        family,
        size,
        number(parts.group(3)),
        family == Family.INTEGER && parts.group(4).contains("unsigned"));
  }

  private static int number(@Nullable String digits) {
    return digits == null ? 0 : (int) Math.min(Integer.MAX_VALUE, Long.parseLong(digits));
  }

  private static Family family(String name) {
    return switch (name) {
      case "tinyint", "smallint", "mediumint", "int", "integer", "bigint" -> Family.INTEGER;
      case "year" -> Family.YEAR;
      case "bit" -> Family.BIT;
      case "decimal" -> Family.DECIMAL;
      case "float" -> Family.FLOAT;
      case "double" -> Family.DOUBLE;
      case "date" -> Family.DATE;
      case "datetime" -> Family.DATETIME;
      case "timestamp" -> Family.TIMESTAMP;
      case "time" -> Family.TIME;
      case "enum", "set" -> Family.ENUM;
      case "json" -> Family.JSON;
      case "binary", "varbinary", "tinyblob", "blob", "mediumblob", "longblob", "vector" ->
          Family.BINARY;
      case "geometry",
          "point",
          "linestring",
          "polygon",
          "multipoint",
          "multilinestring",
          "multipolygon",
          "geomcollection",
          "geometrycollection" ->
          Family.SPATIAL;
      default -> Family.TEXT;
    };
  }

  /** The same on every server: an upgrade to MySQL 8 turns int(11) into int. */
  public String withoutDisplayWidth() {
    return declared.replaceFirst("^(\\w*int|year)\\(\\d+\\)", "$1");
  }

  /** The most characters or bytes that a text or binary type holds; 0 if it does not say. */
  public long capacity() {
    return LARGE_OBJECTS.getOrDefault(
        declared.toLowerCase(Locale.ROOT).replaceFirst("text$|blob$", ""), (long) size);
  }

  public boolean isTinyInt1() {
    return declared.equalsIgnoreCase("tinyint(1)");
  }

  public boolean holdsCharacters() {
    return family == Family.TEXT || family == Family.ENUM || family == Family.JSON;
  }

  public boolean isDate() {
    return family == Family.DATE || family == Family.DATETIME || family == Family.TIMESTAMP;
  }

  @Override
  public String toString() {
    return declared;
  }
}
