package dev.ladle.extractor.mysql.types;

import static java.util.stream.Collectors.joining;

import dev.ladle.extractor.schema.RowMapping;
import dev.ladle.extractor.schema.SourceColumn;

/** The pieces of MySQL's SQL that several kinds of statement share. */
public final class MySqlSyntax {
  private MySqlSyntax() {}

  public static String quote(String name) {
    return "`" + name.replace("`", "``") + "`";
  }

  /** Returns a column whose value MySQL computes for each row. */
  public static SourceColumn computed(String name, String sql, String type) {
    return SourceColumn.computed(name, sql, MySqlType.parse(type));
  }

  public static String selectList(RowMapping mapping) {
    return mapping.columns().stream()
        .map(column -> ColumnMapping.of(column, mapping.style()).select())
        .collect(joining(", "));
  }

  /** Returns an empty string unless the column holds text. */
  public static String charset(SourceColumn column) {
    return column.collation().replaceFirst("_.*", "");
  }

  /**
   * Selects a column's text. If converting a value to Unicode loses a character, the value gets a
   * first byte that UTF-8 never has, so that the reader can count it.
   */
  public static String markedText(SourceColumn column) {
    String sql = column.sql();
    String marked =
        "IF(CHAR_LENGTH(REPLACE(REPLACE(CONVERT(%1$s USING utf8mb4), '?', ''), _utf8mb4 X'EFBFBD',"
            + " '')) < CHAR_LENGTH(REPLACE(%1$s, '?', '')), CONCAT(X'FF', %2$s), %2$s)";
    return column.canLoseCharacters()
        ? marked.formatted(sql, "CAST(CONVERT(" + sql + " USING utf8mb4) AS BINARY)")
        : sql;
  }

  /** Returns a condition that excludes the zero and impossible dates that MySQL also stores. */
  public static String isRealDate(SourceColumn column) {
    return "(YEAR(%1$s) > 0 AND DAY(%1$s) BETWEEN 1 AND DAY(LAST_DAY(%1$s)))"
        .formatted(column.sql());
  }
}
