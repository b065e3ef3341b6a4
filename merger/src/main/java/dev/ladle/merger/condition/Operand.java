package dev.ladle.merger.condition;

import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.Decimals;
import dev.ladle.common.rows.Vector;
import dev.ladle.merger.edit.RowView;
import java.util.Optional;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** A column, or a literal that has taken the type of the column it meets. */
record Operand(ColumnType type, int column, @Nullable Vector literal) {
  static Operand of(Vector literal) {
    return new Operand(literal.type(), -1, literal);
  }

  Vector vector(RowView row) {
    return literal != null ? literal : row.vector(column);
  }

  int index(RowView row) {
    return literal != null ? 0 : row.row(column);
  }

  boolean isNull(RowView row) {
    return vector(row).isNull(index(row));
  }

  boolean isExact() {
    return type.integerBits() > 0 || type.kind() == ColumnType.Kind.DECIMAL;
  }

  boolean isFloating() {
    return type.kind() == ColumnType.Kind.FLOAT || type.kind() == ColumnType.Kind.DOUBLE;
  }

  /** Returns how to order this against another where neither is NULL; empty if they cannot be. */
  Optional<ToIntFunction<RowView>> comparing(Operand other) {
    if ((isFloating() || other.isFloating())
        && (isFloating() || isExact())
        && (other.isFloating() || other.isExact())) {
      // Adding zero turns -0.0 into 0.0.
      return Optional.of(row -> Double.compare(asDouble(row) + 0.0, other.asDouble(row) + 0.0));
    }
    if (type.equals(other.type) || (type.integerBits() > 0 && other.type.integerBits() > 0)) {
      return Optional.of(
          row -> vector(row).compare(index(row), other.vector(row), other.index(row)));
    }
    if (isExact() && other.isExact()) {
      return Optional.of(
          row ->
              Decimals.get(vector(row), index(row))
                  .compareTo(Decimals.get(other.vector(row), other.index(row))));
    }
    return Optional.empty();
  }

  private double asDouble(RowView row) {
    long value = vector(row).value(index(row));
    return switch (type.kind()) {
      case FLOAT -> Float.intBitsToFloat((int) value);
      case DOUBLE -> Double.longBitsToDouble(value);
      default -> Decimals.get(vector(row), index(row)).doubleValue();
    };
  }
}
