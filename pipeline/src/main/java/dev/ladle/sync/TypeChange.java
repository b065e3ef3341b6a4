package dev.ladle.sync;

import dev.ladle.mysql.MySqlType;
import dev.ladle.rows.ColumnType;
import dev.ladle.rows.Projection;

/** What an ALTER of a column's type means for the values already stored. */
enum TypeChange {
  /** Every stored value is still right. */
  WIDENED,
  /** The new type holds every value, but may show it otherwise. */
  RESTATED,
  NARROWED;

  static TypeChange of(MySqlType was, ColumnType storedWas, MySqlType now, ColumnType storedNow) {
    if (!Projection.widens(storedWas, storedNow)) {
      return NARROWED;
    }
    if (was.family() != now.family()) {
      return RESTATED;
    }
    return switch (now.family()) {
      case INTEGER ->
          now.size() < was.size() || (now.unsigned() && !was.unsigned()) ? NARROWED : WIDENED;
      case YEAR, BIT -> WIDENED;
      // Beyond Parquet's digits it is stored as text, which says nothing of its scale.
      case DECIMAL ->
          now.scale() < was.scale()
              ? NARROWED
              : now.scale() > was.scale() && storedNow.isText() ? RESTATED : WIDENED;
      // BINARY pads its values, and CHAR strips their trailing spaces.
      case TEXT, BINARY ->
          now.capacity() < was.capacity()
              ? NARROWED
              : now.declared().matches("(?i)(char|binary).*") ? RESTATED : WIDENED;
      case ENUM ->
          now.declared().startsWith(was.declared().replaceFirst("\\)$", ",")) ? WIDENED : RESTATED;
      case DATETIME, TIMESTAMP, TIME -> now.size() < was.size() ? NARROWED : RESTATED;
      default -> RESTATED;
    };
  }

  /** Whether stored values are filled up to the type's size, and so change with it. */
  static boolean pads(MySqlType type, ColumnType stored) {
    return switch (type.family()) {
      case BINARY -> type.declared().matches("(?i)binary.*");
      case DECIMAL, DATETIME, TIMESTAMP, TIME -> stored.isText();
      default -> false;
    };
  }
}
