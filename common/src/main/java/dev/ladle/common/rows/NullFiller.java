package dev.ladle.common.rows;

import static java.util.Objects.requireNonNull;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Puts a value in the place of NULL, in each column that is no text and can hold it. */
public record NullFiller(List<String> columns, String value) implements BatchTransform {
  /** Returns those of the schema's columns that would be filled. */
  public static List<String> fillable(Schema schema, String value) {
    return schema.columns().stream()
        .filter(
            column ->
                !column.type().isText()
                    && column.type().kind() != ColumnType.Kind.BINARY
                    && column.type().kind() != ColumnType.Kind.BOOLEAN
                    && parsed(column.type(), value) != null)
        .map(Column::name)
        .toList();
  }

  private static @Nullable Vector parsed(ColumnType type, String value) {
    Vector parsed = new Vector(type);
    try {
      ValueParser.parse(value, parsed);
      return parsed;
    } catch (ValueParser.BadValueException notOfThatType) {
      return null;
    }
  }

  @Override
  public Batch apply(Batch rows) {
    return Batch.of(
        rows.schema(),
        i -> columns.contains(rows.schema().name(i)) ? fill(rows.column(i)) : rows.column(i));
  }

  private Vector fill(Vector values) {
    Vector filler = requireNonNull(parsed(values.type(), value));
    Vector filled = new Vector(values.type());
    for (int row = 0; row < values.size(); row++) {
      filled.addFrom(values.isNull(row) ? filler : values, values.isNull(row) ? 0 : row);
    }
    return filled;
  }
}
