package dev.ladle.condition;

import dev.ladle.edit.Draft;
import dev.ladle.rows.ColumnType;
import dev.ladle.rows.Decimals;
import dev.ladle.rows.Vector;
import java.util.Optional;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** A column, or a literal that has taken the type of the column it meets. */
record Operand(ColumnType type, int column, @Nullable Vector literal) {
  static Operand of(Vector literal) {
    return new Operand(literal.type(), -1, literal);
  }

  Vector vector(Draft row) {
    return literal != null ? literal : row.vector(column);
  }

  int index(Draft row) {
    return literal != null ? 0 : row.row(column);
  }

  boolean isNull(Draft row) {
    return vector(row).isNull(index(row));
  }

  boolean isExact() {
    return type.integerBits() > 0 || type.kind() == ColumnType.Kind.DECIMAL;
  }

  boolean isFloating() {
    return type.kind() == ColumnType.Kind.FLOAT || type.kind() == ColumnType.Kind.DOUBLE;
  }

  /** How to order this against another where neither is NULL; empty if they cannot be. */
  Optional<ToIntFunction<Draft>> comparing(Operand other) {
    if ((isFloating() || other.isFloating())
        && (isFloating() || isExact())
        && (other.isFloating() || other.isExact())) {
      // Adding zero makes the two zeros one.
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

  private double asDouble(Draft row) {
    long value = vector(row).value(index(row));
    return switch (type.kind()) {
      case FLOAT -> Float.intBitsToFloat((int) value);
      case DOUBLE -> Double.longBitsToDouble(value);
      default -> Decimals.get(vector(row), index(row)).doubleValue();
    };
  }
}
