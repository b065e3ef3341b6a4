package dev.ladle.extractor.schema;

import dev.ladle.common.rows.ColumnType;

/**
 * A column in the source database.
 *
 * @param sql the expression that selects it
 * @param collation empty unless it holds text
 */
public record SourceColumn(
    String name,
    String sql,
    SourceType type,
    boolean nullable,
    String collation,
    String comment,
    Stamping stamping) {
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
    return computed(name, sql, type.withDeclaration(declared));
  }

  public SourceColumn withCollation(String other) {
    return new SourceColumn(name, sql, type, nullable, other, comment, stamping);
  }

  public ColumnType storedType(ValueStyle style) {
    return type.storedType(this, style);
  }

  public boolean canLoseCharacters() {
    return type.canLoseCharacters(collation);
  }

  public boolean isCollated() {
    return type.isCollated(collation);
  }

  public Sql isNull() {
    return Sql.of(sql + " IS NULL");
  }
}
