package dev.ladle.extractor.mysql.types;

import static dev.ladle.extractor.schema.TypeChange.NARROWED;
import static dev.ladle.extractor.schema.TypeChange.RESTATED;
import static dev.ladle.extractor.schema.TypeChange.WIDENED;

import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.Projection;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.SourceType;
import dev.ladle.extractor.schema.TypeChange;
import dev.ladle.extractor.schema.ValueStyle;
import java.sql.Types;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A column's type in MySQL, as SHOW COLUMNS prints it. */
public record MySqlType(String declared, Family family, int size, int scale, boolean unsigned)
    implements SourceType {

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

  /** Drops the display width, because an upgrade to MySQL 8 turns int(11) into int. */
  @Override
  public String canonicalName() {
    return declared.replaceFirst("^(\\w*int|year)\\(\\d+\\)", "$1");
  }

  @Override
  public long capacity() {
    return LARGE_OBJECTS.getOrDefault(
        declared.toLowerCase(Locale.ROOT).replaceFirst("text$|blob$", ""), (long) size);
  }

  @Override
  public boolean isTinyInt1() {
    return declared.equalsIgnoreCase("tinyint(1)");
  }

  @Override
  public SourceType withDeclaration(String other) {
    return parse(other);
  }

  @Override
  public ColumnType storedType(SourceColumn column, ValueStyle style) {
    return ColumnMapping.of(column, style).type();
  }

  @Override
  public TypeChange changeFrom(SourceType was, ColumnType storedWas, ColumnType storedNow) {
    if (!Projection.widens(storedWas, storedNow)) {
      return NARROWED;
    }
    if (was.family() != family) {
      return RESTATED;
    }
    return switch (family) {
      case INTEGER -> size < was.size() || (unsigned && !was.unsigned()) ? NARROWED : WIDENED;
      case YEAR, BIT -> WIDENED;
      // A decimal of over 38 digits is stored as text, which is padded to its scale.
      case DECIMAL ->
          scale < was.scale()
              ? NARROWED
              : scale > was.scale() && storedNow.isText() ? RESTATED : WIDENED;
      // BINARY pads its values, and CHAR strips their trailing spaces.
      case TEXT, BINARY ->
          capacity() < was.capacity()
              ? NARROWED
              : declared.startsWith("binary")
                      || (declared.startsWith("char") && !was.declared().startsWith("char"))
                  ? RESTATED
                  : WIDENED;
      case ENUM ->
          declared.startsWith(was.declared().replaceFirst("\\)$", ",")) ? WIDENED : RESTATED;
      case DATETIME, TIMESTAMP, TIME -> size < was.size() ? NARROWED : RESTATED;
      default -> RESTATED;
    };
  }

  @Override
  public boolean pads(ColumnType stored) {
    return switch (family) {
      case BINARY -> declared.matches("(?i)binary.*");
      case DECIMAL, DATETIME, TIMESTAMP, TIME -> stored.isText();
      default -> false;
    };
  }

  @Override
  public boolean isCollated(String collation) {
    return family == Family.TEXT
        && !collation.isEmpty()
        && !collation.endsWith("_0900_bin")
        && !collation.endsWith("_nopad_bin");
  }

  @Override
  public boolean canLoseCharacters(String collation) {
    return holdsCharacters() && !collation.matches("|(binary|latin1|ucs2)(_.*)?|utf.*");
  }

  @Override
  public String toString() {
    return declared;
  }

  @Override
  public int jdbcType() {
    String name = declared.toLowerCase(Locale.ROOT);
    return switch (family) {
      case INTEGER ->
          isTinyInt1()
              ? Types.BIT
              : size == 8
                  ? Types.TINYINT
                  : size == 16
                      ? Types.SMALLINT
                      : size == 64 || (size == 32 && unsigned) ? Types.BIGINT : Types.INTEGER;
      case BIT -> Types.BIT;
      case DECIMAL -> Types.DECIMAL;
      case FLOAT -> Types.REAL;
      case DOUBLE -> Types.DOUBLE;
      case DATE, YEAR -> Types.DATE;
      case DATETIME, TIMESTAMP -> Types.TIMESTAMP;
      case TIME -> Types.TIME;
      case ENUM, JSON -> Types.CHAR;
      case TEXT ->
          name.startsWith("char")
              ? Types.CHAR
              : name.startsWith("varchar") ? Types.VARCHAR : Types.LONGVARCHAR;
      case BINARY, SPATIAL ->
          name.startsWith("varbinary")
              ? Types.VARBINARY
              : name.endsWith("blob") ? Types.LONGVARBINARY : Types.BINARY;
    };
  }

  @Override
  public boolean allowsZeroDate() {
    return isDate();
  }
}
