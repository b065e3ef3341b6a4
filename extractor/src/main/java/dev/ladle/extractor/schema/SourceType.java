package dev.ladle.extractor.schema;

import dev.ladle.common.rows.ColumnType;

/** A column's type in its database. Implementations are records, so tasks can carry them. */
public interface SourceType {
  /** Groups the types that are read, compared and hashed alike. */
  enum Family {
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

  /** Returns the type as the database prints it. */
  String declared();

  Family family();

  /** Returns the bits of an integer, the digits of a decimal, or a time's fraction digits. */
  int size();

  int scale();

  boolean unsigned();

  /** Returns the declared type without the parts that differ between server versions. */
  String canonicalName();

  /** Returns the most characters or bytes that the type holds, or 0 if it does not say. */
  long capacity();

  /** True for an integer type that JDBC drivers, and so Sqoop, show as a boolean. */
  boolean isTinyInt1();

  /** Returns the number in {@code java.sql.Types} that the driver gave Sqoop for this type. */
  int jdbcType();

  /** Reads another type of the same database, as a manifest records it. */
  SourceType withDeclaration(String declared);

  /** Returns the type in which a column of this type is stored. */
  ColumnType storedType(SourceColumn column, ValueStyle style);

  /** Says what an ALTER from {@code was} to this type means for the stored values. */
  TypeChange changeFrom(SourceType was, ColumnType storedWas, ColumnType storedNow);

  /**
   * True if an ALTER from {@code was} to this type drops digits, which the server does silently.
   */
  default boolean rounds(SourceType was) {
    boolean wasBinaryFraction = was.family() == Family.FLOAT || was.family() == Family.DOUBLE;
    boolean wasTime = was.family() == Family.DATETIME || was.family() == Family.TIMESTAMP;
    return switch (family()) {
      case DATE -> wasTime;
      case DATETIME, TIMESTAMP -> wasTime && size() < was.size();
      case TIME -> was.family() == Family.TIME && size() < was.size();
      case FLOAT -> was.family() == Family.DOUBLE;
      case INTEGER -> wasBinaryFraction || hasMoreDecimals(was);
      case DECIMAL -> size() > 0 && (wasBinaryFraction || hasMoreDecimals(was));
      default -> false;
    };
  }

  /** A decimal of no size holds any number of them. */
  private boolean hasMoreDecimals(SourceType other) {
    return other.family() == Family.DECIMAL && (other.size() == 0 || other.scale() > scale());
  }

  /** True if stored values are padded to the type's size, and so change when it does. */
  boolean pads(ColumnType stored);

  /** True if the collation can treat two different byte strings as the same value. */
  boolean isCollated(String collation);

  /** True if the collation's character set has codes that cannot be converted to Unicode. */
  boolean canLoseCharacters(String collation);

  /** Returns an expression for NULL that can stand in for a column of this type. */
  default String nullSql() {
    return "NULL";
  }

  default boolean holdsCharacters() {
    return family() == Family.TEXT || family() == Family.ENUM || family() == Family.JSON;
  }

  default boolean isDate() {
    return family() == Family.DATE || family() == Family.DATETIME || family() == Family.TIMESTAMP;
  }

  /** True if a value can be MySQL's 0000-00-00. */
  default boolean allowsZeroDate() {
    return false;
  }
}
