package dev.ladle.formats.parquet;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.Column;
import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.Projection;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.rows.ValueParser;
import dev.ladle.common.rows.ValuePrinter;
import dev.ladle.common.rows.Vector;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Problem;
import dev.ladle.common.storage.Location;
import dev.ladle.formats.DataFileReader;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Gives Iceberg's values the types that they have for Ladle, which has more of them.
 *
 * @param positions where {@code stored} has each column, or -1
 */
record FieldReader(DataFileReader stored, List<Integer> positions, Schema schema, Location file)
    implements DataFileReader {
  @Override
  public @Nullable Batch next() throws IOException {
    Batch rows = stored.next();
    return rows == null
        ? null
        : Batch.of(
            schema,
            i ->
                positions.get(i) < 0
                    ? Vector.ofNulls(schema.type(i), rows.size())
                    : convert(rows.column(positions.get(i)), schema.columns().get(i)));
  }

  private Vector convert(Vector values, Column column) {
    ColumnType from = values.type();
    if (Projection.promotes(from, column.type())) {
      return Projection.widen(values, column);
    }
    boolean fromText = from.kind() == ColumnType.Kind.STRING && column.type().isText();
    if (!fromText && (from.integerBits() == 0 || column.type().integerBits() == 0)) {
      throw new LadleException(
              "%s has the column %s as %s, and not as %s.",
              file, column.name(), from, column.type())
          .as(Problem.SHARED_FILE_DAMAGED);
    }
    Vector converted = new Vector(column.type());
    for (int row = 0; row < values.size(); row++) {
      if (values.isNull(row)) {
        converted.addNull();
        continue;
      }
      int unusedBits = Long.SIZE - column.type().integerBits();
      if (!fromText && values.value(row) == values.value(row) << unusedBits >> unusedBits) {
        converted.add(values.value(row));
        continue;
      }
      try {
        ValueParser.parse(ValuePrinter.show(values, row), converted);
      } catch (ValueParser.BadValueException e) {
        throw new LadleException(
                "%s has a value of the column %s that is no %s.",
                file, column.name(), column.type())
            .as(Problem.SHARED_FILE_DAMAGED);
      }
    }
    return converted;
  }

  @Override
  public void close() throws IOException {
    stored.close();
  }
}
