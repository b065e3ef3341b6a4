package dev.ladle.extractor.values;

import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.Projection;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.SourceType;
import dev.ladle.extractor.schema.TypeChange;
import dev.ladle.extractor.schema.ValueStyle;
import java.sql.Types;
import java.util.List;

/**
 * A type whose values are stored by a {@link StoredColumn}. A DECIMAL of size 0 has any number of
 * digits, and is stored as text.
 */
public interface StandardType extends SourceType {
  @Override
  default boolean unsigned() {
    return false;
  }

  @Override
  default String canonicalName() {
    return declared();
  }

  @Override
  default long capacity() {
    return size();
  }

  @Override
  default boolean isTinyInt1() {
    return false;
  }

  @Override
  default ColumnType storedType(SourceColumn column, ValueStyle style) {
    return new StoredColumn(column, style).type();
  }

  @Override
  default TypeChange changeFrom(SourceType was, ColumnType storedWas, ColumnType storedNow) {
    if (!Projection.widens(storedWas, storedNow)
        || (was.family() == family() && size() > 0 && size() < was.size())) {
      return TypeChange.NARROWED;
    }
    boolean sameValues =
        was.family() == family()
            && !pads(storedNow)
            && !was.pads(storedWas)
            && switch (family()) {
              case INTEGER, DECIMAL -> true;
              case TEXT, BINARY -> was.jdbcType() != Types.OTHER && jdbcType() != Types.OTHER;
              default -> false;
            };
    return sameValues ? TypeChange.WIDENED : TypeChange.RESTATED;
  }

  @Override
  default boolean pads(ColumnType stored) {
    return switch (family()) {
      case TEXT, BINARY -> size() > 0 && (jdbcType() == Types.CHAR || jdbcType() == Types.BINARY);
      case DECIMAL, DATETIME, TIMESTAMP, TIME -> stored.isText();
      default -> false;
    };
  }

  /** The collation is empty unless it can take two spellings for one value. */
  @Override
  default boolean isCollated(String collation) {
    return !collation.isEmpty();
  }

  @Override
  default boolean canLoseCharacters(String collation) {
    return false;
  }

  /**
   * Returns the digits and the scale that hold a declared decimal, whose scale may be negative or
   * beyond its precision. Both are 0 if no stored decimal does.
   */
  static List<Integer> decimalDigits(int precision, int scale) {
    int digits = scale < 0 ? precision - scale : Math.max(precision, scale);
    return precision <= 0 || digits > ColumnType.MAX_DIGITS
        ? List.of(0, 0)
        : List.of(digits, Math.max(0, scale));
  }
}
