package dev.ladle.extractor.mysql.read;

import dev.ladle.extractor.mysql.types.MySqlSyntax;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.schema.Sql.Value;
import dev.ladle.extractor.split.Ranges;
import java.util.List;
import java.util.Optional;

/**
 * A column as splits see it. MySQL must order cut points exactly as it compares rows with them.
 *
 * @param compared what is compared with a cut point
 * @param ordered what cut points are taken from and sorted by
 * @param usable the condition for a row to supply one
 */
public record SplitColumn(
    SourceColumn source,
    String compared,
    String ordered,
    String usable,
    Value.Kind kind,
    boolean binary)
    implements Ranges.Column {
  private static final int PREFIX = 128;

  static SplitColumn of(SourceColumn column) {
    String sql = column.sql();
    return switch (column.type().family()) {
      case INTEGER, DECIMAL -> plain(column, sql, Value.Kind.NUMBER);
      // An ENUM sorts by number but compares as text, and a YEAR reads 50 as 2050.
      case YEAR, BIT, ENUM -> plain(column, "CAST(" + sql + " AS UNSIGNED)", Value.Kind.NUMBER);
      case FLOAT, DOUBLE -> plain(column, "(" + sql + " + 0e0)", Value.Kind.DOUBLE);
      case TIME -> plain(column, "TIME_TO_SEC(" + sql + ")", Value.Kind.NUMBER);
      case DATE, DATETIME ->
          new SplitColumn(column, sql, sql, MySqlSyntax.isRealDate(column), Value.Kind.TEXT, false);
      case TIMESTAMP ->
          new SplitColumn(column, sql, sql, farFromClockChange(sql), Value.Kind.TEXT, false);
      case TEXT -> prefixed(column, sql, false);
      case BINARY -> prefixed(column, sql, true);
      case JSON, SPATIAL -> prefixed(column, "CAST(" + sql + " AS BINARY)", true);
    };
  }

  private static SplitColumn plain(SourceColumn column, String sql, Value.Kind kind) {
    return new SplitColumn(column, sql, sql, sql + " IS NOT NULL", kind, false);
  }

  private static SplitColumn prefixed(SourceColumn column, String sql, boolean binary) {
    return new SplitColumn(
        column,
        sql,
        "LEFT(" + sql + ", " + PREFIX + ")",
        binary ? sql + " IS NOT NULL" : survivesUnicode(column),
        Value.Kind.TEXT,
        binary);
  }

  // A cut point that came back as another value would be out of order.
  private static String survivesUnicode(SourceColumn column) {
    String charset = MySqlSyntax.charset(column);
    return charset.isEmpty() || charset.startsWith("utf8")
        ? column.sql() + " IS NOT NULL"
        : "HEX(CONVERT(CONVERT("
            + column.sql()
            + " USING utf8mb4) USING "
            + charset
            + ")) = HEX("
            + column.sql()
            + ")";
  }

  /** Text that is not valid Unicode would not come back to MySQL as the same value. */
  boolean isDamaged(String cut) {
    return cut.contains("\uFFFD");
  }

  /** Returns the same column with whole values for cut points, as an index orders them. */
  SplitColumn whole() {
    return new SplitColumn(source, compared, compared, usable, kind, binary);
  }

  // In the repeated hour, an index and a table scan disagree on which side of a cut a row lies.
  private static String farFromClockChange(String sql) {
    return "TIMESTAMPDIFF(HOUR, FROM_UNIXTIME(UNIX_TIMESTAMP("
        + sql
        + ") - 10800), FROM_UNIXTIME(UNIX_TIMESTAMP("
        + sql
        + ") + 10800)) = 6";
  }

  boolean canUseIndex(Relation relation) {
    return compared.equals(source.sql()) && relation.isIndexed(source.name());
  }

  /** Selects a cut point as text. */
  String printed() {
    return binary ? "HEX(" + ordered + ")" : "CONCAT(" + ordered + ")";
  }

  @Override
  public Sql compare(String operator, String cut) {
    return Sql.of(compared + " " + operator + (binary ? " UNHEX(?)" : " ?"), new Value(kind, cut));
  }

  @Override
  public Optional<Sql> isNull() {
    return source.nullable() ? Optional.of(Sql.of(compared + " IS NULL")) : Optional.empty();
  }

  public static Ranges ranges(List<SourceColumn> columns) {
    return new Ranges(columns.stream().map(SplitColumn::of).toList(), false);
  }
}
