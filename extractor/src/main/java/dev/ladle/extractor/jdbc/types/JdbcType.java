package dev.ladle.extractor.jdbc.types;

import static java.util.Objects.requireNonNullElse;

import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Problem;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.SourceType;
import dev.ladle.extractor.schema.ValueStyle;
import dev.ladle.extractor.values.StandardType;
import dev.ladle.extractor.values.StoredColumn;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A column's type under JDBC's name for it, such as {@code decimal(10,2)}. A type that JDBC does
 * not define is {@code other} and the database's name for it.
 *
 * @param ownName the database's name for it, where values must be bound in a way of their own; else
 *     empty
 */
public record JdbcType(
    String declared, Family family, int size, int scale, int jdbcType, String ownName)
    implements StandardType {
  /**
   * An instant with the offset that it was written in, which is kept as text, as Sqoop keeps it.
   */
  public static final String WITH_OFFSET = "datetimeoffset";

  private static final Pattern DECLARED =
      Pattern.compile("(\\w+)(?:\\((\\d+)(?:,(\\d+))?\\))?.*", Pattern.DOTALL);
  private static final int MOST_FRACTION_DIGITS = 6;

  private JdbcType(String declared, Family family, int size, int scale, int jdbcType) {
    this(declared, family, size, scale, jdbcType, "");
  }

  public JdbcType named(String name) {
    return new JdbcType(declared, family, size, scale, jdbcType, name);
  }

  public static String ownName(SourceType type) {
    return type instanceof JdbcType own ? own.ownName : "";
  }

  /**
   * True for text that the driver would otherwise send in the database's narrower character set.
   */
  public static boolean isNational(SourceType type) {
    return Set.of("NCHAR", "NVARCHAR2", "NCLOB").contains(ownName(type));
  }

  public static JdbcType parse(String declared) {
    Matcher parts = DECLARED.matcher(declared);
    String name = parts.matches() ? parts.group(1) : "other";
    int size = name.equals("other") ? 0 : Integer.parseInt(requireNonNullElse(parts.group(2), "0"));
    int digits = Math.min(size, MOST_FRACTION_DIGITS);
    return switch (name) {
      case "tinyint" -> new JdbcType(declared, Family.INTEGER, 8, 0, Types.TINYINT);
      case "smallint" -> new JdbcType(declared, Family.INTEGER, 16, 0, Types.SMALLINT);
      case "integer" -> new JdbcType(declared, Family.INTEGER, 32, 0, Types.INTEGER);
      case "bigint" -> new JdbcType(declared, Family.INTEGER, 64, 0, Types.BIGINT);
      case "boolean" -> new JdbcType(declared, Family.BIT, 1, 0, Types.BOOLEAN);
      case "decimal" ->
          new JdbcType(
              declared,
              Family.DECIMAL,
              size,
              Integer.parseInt(requireNonNullElse(parts.group(3), "0")),
              Types.DECIMAL);
      case "real" -> new JdbcType(declared, Family.FLOAT, 0, 0, Types.REAL);
      case "double" -> new JdbcType(declared, Family.DOUBLE, 0, 0, Types.DOUBLE);
      case "date" -> new JdbcType(declared, Family.DATE, 0, 0, Types.DATE);
      case "time" -> new JdbcType(declared, Family.TIME, digits, 0, Types.TIME);
      case "timestamp" -> new JdbcType(declared, Family.DATETIME, digits, 0, Types.TIMESTAMP);
      case "timestamptz" -> new JdbcType(declared, Family.TIMESTAMP, digits, 0, Types.TIMESTAMP);
      case WITH_OFFSET -> new JdbcType(declared, Family.TIMESTAMP, digits, 0, Types.VARCHAR);
      case "char" -> new JdbcType(declared, Family.TEXT, size, 0, Types.CHAR);
      case "varchar" -> new JdbcType(declared, Family.TEXT, size, 0, Types.VARCHAR);
      case "clob" -> new JdbcType(declared, Family.TEXT, 0, 0, Types.CLOB);
      case "binary" -> new JdbcType(declared, Family.BINARY, size, 0, Types.BINARY);
      case "varbinary" -> new JdbcType(declared, Family.BINARY, size, 0, Types.VARBINARY);
      case "blob" -> new JdbcType(declared, Family.BINARY, 0, 0, Types.BLOB);
      default -> new JdbcType(declared, Family.TEXT, 0, 0, Types.OTHER);
    };
  }

  /** Reads the type that a driver reports. */
  public static JdbcType of(ResultSetMetaData result, int column) throws SQLException {
    return of(
        result.getColumnType(column),
        result.getColumnTypeName(column),
        result.getPrecision(column),
        result.getScale(column),
        result.isSigned(column));
  }

  public static JdbcType of(int code, String name, int precision, int scale, boolean signed) {
    String size = precision > 0 ? "(" + precision + ")" : "";
    // Some drivers report no fraction for a type that has one.

    String fraction = "(" + (scale > 0 ? scale : MOST_FRACTION_DIGITS) + ")";
    return parse(
        switch (code) {
          case Types.TINYINT -> signed ? "tinyint" : "smallint";
          case Types.SMALLINT -> signed ? "smallint" : "integer";
          case Types.INTEGER -> signed ? "integer" : "bigint";
          case Types.BIGINT -> signed ? "bigint" : "decimal(20,0)";
          case Types.BOOLEAN -> "boolean";
          case Types.BIT -> precision <= 1 ? "boolean" : "other " + name;
          case Types.DECIMAL, Types.NUMERIC ->
              decimal(name.matches("(?i)decfloat.*") ? 0 : precision, scale);
          case Types.REAL -> "real";
          case Types.FLOAT, Types.DOUBLE -> "double";
          case Types.DATE -> "date";
          case Types.TIME -> "time" + fraction;
          case Types.TIMESTAMP -> "timestamp" + fraction;
          case Types.TIMESTAMP_WITH_TIMEZONE -> "timestamptz" + fraction;
          case Types.CHAR, Types.NCHAR -> "char" + size;
          case Types.VARCHAR, Types.NVARCHAR -> "varchar" + size;
          case Types.LONGVARCHAR, Types.LONGNVARCHAR, Types.CLOB, Types.NCLOB -> "clob";
          case Types.BINARY -> "binary" + size;
          case Types.VARBINARY -> "varbinary" + size;
          case Types.LONGVARBINARY, Types.BLOB -> "blob";
          default -> "other " + name;
        });
  }

  public static String decimal(int precision, int scale) {
    List<Integer> digits = StandardType.decimalDigits(precision, scale);
    return digits.get(0) == 0 ? "decimal" : "decimal(" + digits.get(0) + "," + digits.get(1) + ")";
  }

  /** True for a time that is read and written as the driver's text. */
  public static boolean keepsOffset(SourceType type) {
    return type.declared().startsWith(WITH_OFFSET);
  }

  @Override
  public SourceType withDeclaration(String other) {
    return parse(other);
  }

  @Override
  public String nullSql() {
    return "CAST(NULL AS VARCHAR(1))";
  }

  @Override
  public ColumnType storedType(SourceColumn column, ValueStyle style) {
    return stored(column, style).type();
  }

  static StoredColumn stored(SourceColumn column, ValueStyle style) {
    ColumnType wanted = style.of(column).typeOf(column.name());
    if (column.type().jdbcType() == Types.OTHER
        && !column.isAlwaysNull()
        && (wanted == null || wanted.kind() != ColumnType.Kind.STRING)) {
      throw new LadleException(
              "Column %s is of the type %s, which Ladle does not know.",
              column.name(), column.type().declared().replaceFirst("^other ", ""))
          .as(Problem.UNKNOWN_TYPE, column.name());
    }
    return new StoredColumn(
        keepsOffset(column.type()) && (wanted == null || wanted.kind() == ColumnType.Kind.STRING)
            ? column.declaredAs("varchar")
            : column,
        style);
  }

  @Override
  public String toString() {
    return declared;
  }
}
