package dev.ladle.mysql;

/**
 * A column in MySQL.
 *
 * @param sql the expression that selects it
 * @param collation empty unless it holds text
 */
public record SourceColumn(
    String name,
    String sql,
    MySqlType type,
    boolean nullable,
    String collation,
    String comment,
    Stamping stamping) {
  /** When MySQL itself writes its clock into the column. */
  public enum Stamping {
    NEVER,
    ON_INSERT,
    ON_UPDATE
  }

  /** A value that MySQL computes for each row. */
  public static SourceColumn computed(String name, String sql, String type) {
    return new SourceColumn(name, sql, MySqlType.parse(type), true, "", "", Stamping.NEVER);
  }

  SourceColumn withCollation(String other) {
    return new SourceColumn(name, sql, type, nullable, other, comment, stamping);
  }

  /** Empty unless it holds text. */
  public String charset() {
    return collation.replaceFirst("_.*", "");
  }

  /** Whether its character set has codes that MySQL cannot convert to Unicode. */
  public boolean canLoseCharacters() {
    return type.holdsCharacters() && !charset().matches("|binary|latin1|ucs2|utf.*");
  }

  /** True where MySQL's conversion puts a question mark or U+FFFD in the place of a character. */
  public String losesCharacters() {
    return "CHAR_LENGTH(REPLACE(REPLACE(CONVERT("
        + sql
        + " USING utf8mb4), '?', ''), _utf8mb4 X'EFBFBD', '')) < CHAR_LENGTH(REPLACE("
        + sql
        + ", '?', ''))";
  }

  /**
   * Selects its text. A value that loses characters gets a first byte that UTF-8 never has, so that
   * the reader can count it.
   */
  public String markedText() {
    String utf8 = "CAST(CONVERT(" + sql + " USING utf8mb4) AS BINARY)";
    return canLoseCharacters()
        ? "IF(" + losesCharacters() + ", CONCAT(X'FF', " + utf8 + "), " + utf8 + ")"
        : sql;
  }

  /** Whether MySQL may hold two different byte strings to be the same value. */
  public boolean isCollated() {
    return type.family() == MySqlType.Family.TEXT
        && !collation.isEmpty()
        && !collation.endsWith("_0900_bin")
        && !collation.endsWith("_nopad_bin");
  }

  /** A condition on a date column: MySQL also stores zero and impossible dates. */
  public String isRealDate() {
    return "(YEAR(" + sql + ") > 0 AND DAY(" + sql + ") BETWEEN 1 AND DAY(LAST_DAY(" + sql + ")))";
  }
}
