package dev.ladle.common.rows;

import dev.ladle.common.run.LadleException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;

/** Shows rows of one schema as another: columns matched by name, widened, or NULL if absent. */
public final class Projection implements BatchTransform {
  private final Schema from;
  private final Schema to;
  private final int[] sources;

  public Projection(Schema from, Schema to) {
    this.from = from;
    this.to = to;
    this.sources = to.names().stream().mapToInt(from::indexOf).toArray();
  }

  /**
   * Returns the columns of {@code first}, widened to hold those of {@code second}, then its others.
   */
  public static Schema union(Schema first, Schema second, String secondName) {
    List<Column> columns = new ArrayList<>(first.columns());
    for (Column column : second.columns()) {
      int index = first.indexOf(column.name());
      if (index < 0) {
        columns.add(column);
      } else if (widens(first.type(index), column.type())) {
        columns.set(index, new Column(first.name(index), column.type()));
      } else if (!widens(column.type(), first.type(index))) {
        throw new LadleException(
            "Column %s is %s in %s but %s in the data it joins, and neither holds every value of"
                + " the other. Write both with the same type.",
            column.name(), column.type(), secondName, first.type(index));
      }
    }
    return new Schema(columns);
  }

  /** True if every value of {@code narrow} is exactly a value of {@code wide}. */
  public static boolean widens(ColumnType narrow, ColumnType wide) {
    if (narrow.equals(wide)
        || (narrow.integerBits() > 0 && wide.integerBits() > narrow.integerBits())) {
      return true;
    }
    return switch (wide.kind()) {
      case DECIMAL ->
          (narrow.integerBits() > 0 || narrow.kind() == ColumnType.Kind.DECIMAL)
              && wide.scale() >= narrow.scale()
              && wholeDigits(wide) >= wholeDigits(narrow);
      case DOUBLE -> narrow.kind() == ColumnType.Kind.FLOAT;
      case TIMESTAMP -> narrow.kind() == ColumnType.Kind.DATE;
      case TIMESTAMP_INT96 -> narrow.kind() == ColumnType.Kind.TIMESTAMP_UTC;
      case STRING -> narrow.isText();
      case TINYINT, SMALLINT, INT, BIGINT -> narrow.kind() == ColumnType.Kind.BOOLEAN;
      default -> false;
    };
  }

  /** True for a widening that Iceberg's readers make by themselves, so that no file need change. */
  public static boolean promotes(ColumnType narrow, ColumnType wide) {
    return narrow.equals(wide)
        || (widens(narrow, wide)
            && ((narrow.integerBits() > 0 && wide.integerBits() > 0)
                || narrow.kind() == ColumnType.Kind.FLOAT
                || (narrow.kind() == ColumnType.Kind.DECIMAL
                    && wide.kind() == ColumnType.Kind.DECIMAL
                    && narrow.scale() == wide.scale()
                    && !wide.isText())));
  }

  private static int wholeDigits(ColumnType type) {
    return type.integerBits() > 0
        ? Long.toString(Long.MAX_VALUE >> (64 - type.integerBits())).length()
        : type.precision() - type.scale();
  }

  /** True if a column's stored bytes are valid as they are under the new schema. */
  public boolean keeps(int column) {
    return sources[column] >= 0
        && from.columns().get(sources[column]).equals(to.columns().get(column));
  }

  @Override
  public Schema schema(Schema input) {
    return to;
  }

  @Override
  public Batch apply(Batch rows) {
    return from.equals(to) ? rows : apply(rows.size(), rows::column);
  }

  /** Asks {@code source} only for the columns that are shown. */
  public Batch apply(int rows, IntFunction<Vector> source) {
    return Batch.of(to, i -> column(i, rows, source));
  }

  public Vector column(int column, int rows, IntFunction<Vector> source) {
    return sources[column] < 0
        ? Vector.ofNulls(to.type(column), rows)
        : widen(source.apply(sources[column]), to.columns().get(column));
  }

  public static Vector widen(Vector narrow, Column column) {
    if (narrow.type().equals(column.type())) {
      return narrow;
    }
    Vector result = new Vector(column.type());
    if (!widens(narrow.type(), result.type())) {
      throw new LadleException(
          "Column %s is %s in some of the data, which cannot be read as %s. Write all of it with"
              + " the same type.",
          column.name(), narrow.type(), result.type());
    }
    for (int row = 0; row < narrow.size(); row++) {
      addWidened(narrow, row, result);
    }
    return result;
  }

  private static void addWidened(Vector narrow, int row, Vector wide) {
    if (narrow.isNull(row)) {
      wide.addNull();
      return;
    }
    switch (wide.type().kind()) {
      case DECIMAL -> Decimals.add(wide, Decimals.get(narrow, row));
      case DOUBLE ->
          wide.add(Double.doubleToRawLongBits(Float.intBitsToFloat((int) narrow.value(row))));
      case TIMESTAMP -> wide.add(Math.multiplyExact(narrow.value(row), Days.MICROS_PER_DAY));
      default -> wide.addFrom(narrow, row);
    }
  }
}
