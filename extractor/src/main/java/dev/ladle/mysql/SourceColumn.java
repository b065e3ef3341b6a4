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
