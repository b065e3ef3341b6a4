package dev.ladle.extractor.postgres.types;

import static java.util.Objects.requireNonNullElse;

import dev.ladle.extractor.schema.SourceType;
import dev.ladle.extractor.values.StandardType;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A column's type in PostgreSQL. A domain has its base type, and a type that is read as its text is
 * {@code other} and its name.
 */
public record PostgresType(String declared, Family family, int size, int scale, int jdbcType)
    implements StandardType {
  private static final Pattern DECLARED =
      Pattern.compile("([a-z ]+?)(?:\\((\\d+)(?:,(-?\\d+))?\\))?( with(?:out)? time zone)?");
  private static final int FRACTION_DIGITS = 6;
  private static final int MONEY_DIGITS = 19;

  /** Reads a type as {@code format_type} prints it. */
  public static PostgresType parse(String declared) {
    Matcher parts = DECLARED.matcher(declared);
    boolean plain = parts.matches();
    String name = plain ? parts.group(1) + requireNonNullElse(parts.group(4), "") : "";
    String given = plain ? parts.group(2) : null;
    int size = given == null ? 0 : Integer.parseInt(given);
    int fraction = given == null ? FRACTION_DIGITS : size;
    return switch (name) {
      case "smallint" -> new PostgresType(declared, Family.INTEGER, 16, 0, Types.SMALLINT);
      case "integer" -> new PostgresType(declared, Family.INTEGER, 32, 0, Types.INTEGER);
      case "bigint", "oid" -> new PostgresType(declared, Family.INTEGER, 64, 0, Types.BIGINT);
      case "boolean" -> new PostgresType(declared, Family.BIT, 1, 0, Types.BIT);
      case "numeric" -> {
        List<Integer> digits =
            StandardType.decimalDigits(
                size, Integer.parseInt(requireNonNullElse(parts.group(3), "0")));
        yield new PostgresType(
            declared, Family.DECIMAL, digits.get(0), digits.get(1), Types.NUMERIC);
      }
      // The number in brackets is how many fraction digits the server's locale gives it.

      case "money" -> new PostgresType(declared, Family.DECIMAL, MONEY_DIGITS, size, Types.NUMERIC);
      case "real" -> new PostgresType(declared, Family.FLOAT, 0, 0, Types.REAL);
      case "double precision" -> new PostgresType(declared, Family.DOUBLE, 0, 0, Types.DOUBLE);
      case "date" -> new PostgresType(declared, Family.DATE, 0, 0, Types.DATE);
      case "time without time zone" ->
          new PostgresType(declared, Family.TIME, fraction, 0, Types.TIME);
      case "timestamp without time zone" ->
          new PostgresType(declared, Family.DATETIME, fraction, 0, Types.TIMESTAMP);
      case "timestamp with time zone" ->
          new PostgresType(declared, Family.TIMESTAMP, fraction, 0, Types.TIMESTAMP);
      case "character", "bpchar" -> new PostgresType(declared, Family.TEXT, size, 0, Types.CHAR);
      case "character varying", "text" ->
          new PostgresType(declared, Family.TEXT, size, 0, Types.VARCHAR);
      case "json", "jsonb" -> new PostgresType(declared, Family.JSON, 0, 0, Types.OTHER);
      case "bytea" -> new PostgresType(declared, Family.BINARY, 0, 0, Types.BINARY);
      default -> new PostgresType(declared, Family.TEXT, 0, 0, Types.OTHER);
    };
  }

  /** Reads the type of a query's column. {@code moneyDigits} is the server's. */
  public static PostgresType of(ResultSetMetaData result, int column, int moneyDigits)
      throws SQLException {
    String name = result.getColumnTypeName(column);
    int precision = result.getPrecision(column);
    int scale = result.getScale(column);
    String size = precision > 0 && precision < Integer.MAX_VALUE ? "(" + precision + ")" : "";
    return parse(
        switch (name) {
          case "int2", "smallserial" -> "smallint";
          case "int4", "serial" -> "integer";
          case "int8", "bigserial" -> "bigint";
          case "bool" -> "boolean";
          case "float4" -> "real";
          case "float8" -> "double precision";
          // The driver reports a negative scale as its eleven bits.

          case "numeric" ->
              precision == 0 ? name : name + "(" + precision + "," + (scale << 21 >> 21) + ")";
          case "money" -> name + "(" + moneyDigits + ")";
          case "time", "timestamp" -> name + "(" + scale + ") without time zone";
          case "timestamptz" -> "timestamp(" + scale + ") with time zone";
          case "bpchar" -> "character" + size;
          case "varchar" -> "character varying" + size;
          case "oid", "date", "text", "json", "jsonb", "bytea" -> name;
          default -> "other " + name;
        });
  }

  /** Some types take two spellings for one value, such as 1.0 and 1.00, under any collation. */
  @Override
  public boolean isCollated(String collation) {
    return !collation.isEmpty() || hasSeveralSpellings(this);
  }

  public static boolean hasSeveralSpellings(SourceType type) {
    return type.declared()
        .matches(
            "numeric|bpchar|jsonb|other"
                + " (interval.*|numeric\\[]|jsonb\\[]|(.*\\.)?citext\\[]|num(multi)?range)");
  }

  public static boolean isMoney(SourceType type) {
    return type.declared().startsWith("money(");
  }

  @Override
  public SourceType withDeclaration(String other) {
    return parse(other);
  }

  @Override
  public String toString() {
    return declared.replaceFirst("^other ", "");
  }
}
