package dev.ladle.mapping;

import com.mysql.cj.result.Field;
import dev.ladle.mysql.SourceColumn;
import dev.ladle.rows.Batch;
import dev.ladle.rows.Vector;
import dev.ladle.run.LadleException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;

/** Turns the rows of a binary-protocol result into batches. */
public final class RowDecoder {
  private final List<SourceColumn> columns;
  private final List<ColumnMapping> mappings;
  private final Decoder[] decoders;
  private long invalidDates;

  RowDecoder(RowMapping mapping) {
    columns = mapping.columns();
    mappings = columns.stream().map(column -> ColumnMapping.of(column, mapping.style())).toList();
    decoders = mappings.stream().map(ColumnMapping::decoder).toArray(Decoder[]::new);
  }

  /** Raw bytes of another form would decode without complaint, into the wrong values. */
  public void checkForms(ResultSet result) throws SQLException {
    Field[] fields =
        ((com.mysql.cj.jdbc.result.ResultSetMetaData) result.getMetaData()).getFields();
    for (int i = 0; i < decoders.length; i++) {
      if (Wire.of(fields[i].getMysqlTypeId()) != mappings.get(i).wire()
          && fields[i].getMysqlType() != com.mysql.cj.MysqlType.NULL) {
        throw new LadleException(
            "Column "
                + columns.get(i).name()
                + " is declared "
                + columns.get(i).type()
                + " but arrives as "
                + fields[i].getMysqlType()
                + ". If the table was just altered, run again; in a view or query, CAST the"
                + " column.");
      }
    }
  }

  /** Adds the result's current row, and returns about how many bytes it held. */
  public long addRow(ResultSet result, Batch into) throws SQLException {
    long bytes = 0;
    for (int i = 0; i < decoders.length; i++) {
      byte[] wire = result.getBytes(i + 1);
      Vector vector = into.column(i);
      if (wire == null) {
        vector.addNull();
        continue;
      }
      bytes += wire.length;
      try {
        decoders[i].add(wire, vector);
      } catch (ArithmeticException e) {
        throw new LadleException(
            "Column "
                + columns.get(i).name()
                + " holds a value that does not fit its declared type, "
                + columns.get(i).type()
                + ". In a view or query, CAST it to a wider one.",
            e);
      }
      if (vector.isNull(vector.size() - 1)) {
        invalidDates++;
      }
    }
    return bytes;
  }

  public long invalidDates() {
    return invalidDates;
  }
}
