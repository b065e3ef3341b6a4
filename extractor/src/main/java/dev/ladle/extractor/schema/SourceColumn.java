package dev.ladle.extractor.schema;

import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.Mask;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A column in the source database.
 *
 * @param sql the expression that selects it
 * @param collation empty unless it holds text
 * @param mask set if the values are masked as they are read, and so stored as text
 */
public record SourceColumn(
    String name,
    String sql,
    SourceType type,
    boolean nullable,
    String collation,
    String comment,
    Stamping stamping,
    @Nullable Mask mask) {
  public SourceColumn(
      String name,
      String sql,
      SourceType type,
      boolean nullable,
      String collation,
      String comment,
      Stamping stamping) {
    this(name, sql, type, nullable, collation, comment, stamping, null);
  }

  private static final Pattern VOLATILE =
      Pattern.compile(
          "(?i)\\b(rand|random|uuid\\w*|gen_random_uuid|newid|now|sysdate|curdate|curtime|clock_timestamp|getdate|connection_id|row_number)\\s*\\(|\\b(current_(timestamp|date|time)|localtime(stamp)?|utc_(timestamp|date|time)|rownum|sysdate)\\b|unix_timestamp\\s*\\(\\s*\\)|:=");

  /** When the database itself writes its clock into the column. */
  public enum Stamping {
    NEVER,
    ON_INSERT,
    ON_UPDATE
  }

  public static SourceColumn computed(String name, String sql, SourceType type) {
    return new SourceColumn(name, sql, type, true, "", "", Stamping.NEVER);
  }

  /** Returns the column as it was when it had this type. */
  public SourceColumn declaredAs(String declared) {
    return computed(name, sql, type.withDeclaration(declared)).maskedBy(mask);
  }

  /** Takes from a later state of the column what a log does not tell. */
  public SourceColumn describedLike(SourceColumn later) {
    return new SourceColumn(
        name, sql, type, later.nullable, collation, later.comment, later.stamping);
  }

  public SourceColumn maskedBy(@Nullable Mask other) {
    return new SourceColumn(name, sql, type, nullable, collation, comment, stamping, other);
  }

  public boolean isMasked() {
    return mask != null;
  }

  /** Returns a column like this one that is NULL in every row. */
  public SourceColumn asNull() {
    return new SourceColumn(name, type.nullSql(), type, true, "", comment, Stamping.NEVER, mask);
  }

  public boolean isAlwaysNull() {
    return sql.equals(type.nullSql());
  }

  /** Returns the same values under another name. */
  public SourceColumn named(String other) {
    return selectedAs(other, sql);
  }

  public SourceColumn selectedAs(String otherName, String otherSql) {
    return new SourceColumn(
        otherName, otherSql, type, nullable, collation, comment, stamping, mask);
  }

  /** True if the two select the same values, under whatever names. */
  public boolean selectsSameAs(SourceColumn other) {
    return sql.equals(other.sql);
  }

  /** True if it calls a function whose result differs from one statement to the next. */
  public boolean isVolatile() {
    return VOLATILE.matcher(sql.replaceAll("'[^']*'|`[^`]*`|\"[^\"]*\"", "")).find();
  }

  public SourceColumn withCollation(String other) {
    return new SourceColumn(name, sql, type, nullable, other, comment, stamping, mask);
  }

  public ColumnType storedType(ValueStyle style) {
    return mask != null ? ColumnType.of(ColumnType.Kind.STRING) : type.storedType(this, style);
  }

  public boolean canLoseCharacters() {
    return type.canLoseCharacters(collation);
  }

  public boolean isCollated() {
    return mask == null && type.isCollated(collation);
  }

  public Sql isNull() {
    return Sql.of(sql + " IS NULL");
  }
}
