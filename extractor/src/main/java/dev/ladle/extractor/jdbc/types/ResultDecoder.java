package dev.ladle.extractor.jdbc.types;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.Vector;
import dev.ladle.extractor.schema.RowMapping;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.SourceType;
import dev.ladle.extractor.schema.ValueLosses;
import dev.ladle.extractor.values.StoredColumn;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.List;

/** Turns the rows of any driver's result into batches. */
public final class ResultDecoder {
  private static final int SCALAR_BYTES = 8;
  private final List<SourceColumn> columns;
  private final List<StoredColumn> stored;
  private final JdbcValues values;
  private final SourceType.Family[] families;

  public ResultDecoder(RowMapping mapping, JdbcValues values) {
    this.values = values;
    columns = mapping.columns();
    stored = columns.stream().map(column -> JdbcType.stored(column, mapping.style())).toList();
    families = new SourceType.Family[columns.size()];
    for (int i = 0; i < families.length; i++) {
      SourceColumn column = columns.get(i);
      boolean asText =
          column.isAlwaysNull()
              || (JdbcType.keepsOffset(column.type()) && stored.get(i).type().isText());
      families[i] = asText ? SourceType.Family.TEXT : column.type().family();
    }
  }

  /** Adds the current row, and returns about how many bytes it held. */
  public long addRow(ResultSet row, Batch into) throws SQLException {
    long bytes = 0;
    for (int i = 0; i < families.length; i++) {
      Vector vector = into.column(i);
      int size = vector.size();
      int heap = vector.heap().size();
      try {
        add(row, i, vector);
      } catch (ArithmeticException | NumberFormatException e) {
        throw stored.get(i).misfit(e);
      }
      if (vector.size() == size) {
        vector.addNull();
      }
      bytes += SCALAR_BYTES + vector.heap().size() - heap;
    }
    return bytes;
  }

  /**
   * Adds nothing for NULL. Numbers are read as objects, because getLong would cut what is no
   * integer.
   */
  private void add(ResultSet row, int index, Vector into) throws SQLException {
    StoredColumn column = stored.get(index);
    int at = index + 1;
    switch (families[index]) {
      case INTEGER, YEAR -> {
        Object value = row.getObject(at);
        if (value != null) {
          column.addLong(integer(value, columns.get(index).type().size()), into);
        }
      }
      case BIT -> {
        boolean value = row.getBoolean(at);
        if (!row.wasNull()) {
          column.addLong(value ? 1 : 0, into);
        }
      }
      case DECIMAL -> {
        BigDecimal value = row.getBigDecimal(at);
        if (value != null) {
          column.addDecimal(value, into);
        }
      }
      case FLOAT -> {
        float value = row.getFloat(at);
        if (!row.wasNull()) {
          column.addLong(Float.floatToRawIntBits(value), into);
        }
      }
      case DOUBLE -> {
        Object value = row.getObject(at);
        if (value != null) {
          column.addLong(
              Double.doubleToRawLongBits(
                  value instanceof Number number
                      ? number.doubleValue()
                      : Double.parseDouble(value.toString())),
              into);
        }
      }
      case DATE -> {
        LocalDateTime value = values.moment(row, at, families[index]);
        if (value != null) {
          column.addDate(value.toLocalDate().toEpochDay(), into);
        }
      }
      case DATETIME, TIMESTAMP -> {
        LocalDateTime value = values.moment(row, at, families[index]);
        if (value != null) {
          column.addMoment(value, into);
        }
      }
      case TIME -> {
        LocalTime value = values.timeOfDay(row, at);
        if (value != null) {
          column.addTimeOfDay(value.toNanoOfDay(), into);
        }
      }
      case TEXT, ENUM, JSON -> {
        String value = row.getString(at);
        if (value != null) {
          column.addText(value, into);
        }
      }
      case BINARY, SPATIAL -> {
        byte[] value = row.getBytes(at);
        if (value != null) {
          column.addBytes(value, 0, value.length, into);
        }
      }
    }
  }

  private static long integer(Object value, int bits) {
    long number =
        value instanceof Long || value instanceof Integer || value instanceof Short
            ? ((Number) value).longValue()
            : new BigDecimal(value.toString()).longValueExact();
    if (number << (Long.SIZE - bits) >> (Long.SIZE - bits) != number) {
      throw new ArithmeticException("it has over " + bits + " bits");
    }
    return number;
  }

  public ValueLosses losses() {
    return StoredColumn.losses(stored);
  }
}
