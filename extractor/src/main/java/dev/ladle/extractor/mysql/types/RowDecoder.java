package dev.ladle.extractor.mysql.types;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.mysql.cj.exceptions.CJException;
import com.mysql.cj.jdbc.exceptions.SQLExceptionsMapping;
import com.mysql.cj.jdbc.result.ResultSetImpl;
import com.mysql.cj.result.Field;
import com.mysql.cj.result.Row;
import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.Vector;
import dev.ladle.common.run.LadleException;
import dev.ladle.extractor.schema.RowMapping;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.ValueLosses;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Turns the rows of a binary-protocol result into batches. */
public final class RowDecoder {
  private final List<SourceColumn> columns;
  private final List<ColumnMapping> mappings;
  private final Decoder[] decoders;
  private @Nullable RowPacket packet;
  private final boolean[] holdsCharacters;
  private final WireValue given = new WireValue();
  private final Map<String, Long> invalidDates = new HashMap<>();
  private final Map<String, Long> lostCharacters = new HashMap<>();

  public RowDecoder(RowMapping mapping) {
    columns = mapping.columns();
    mappings = columns.stream().map(column -> ColumnMapping.of(column, mapping.style())).toList();
    decoders = mappings.stream().map(ColumnMapping::decoder).toArray(Decoder[]::new);
    holdsCharacters = new boolean[decoders.length];
    for (int i = 0; i < decoders.length; i++) {
      holdsCharacters[i] = columns.get(i).type().holdsCharacters();
    }
  }

  /** Checks a result's columns: bytes of another form would decode into the wrong values. */
  public void begin(ResultSet result) throws SQLException {
    Field[] fields =
        ((com.mysql.cj.jdbc.result.ResultSetMetaData) result.getMetaData()).getFields();
    for (int i = 0; i < decoders.length; i++) {
      if (Wire.of(fields[i].getMysqlTypeId()) != mappings.get(i).wire()
          && fields[i].getMysqlType() != com.mysql.cj.MysqlType.NULL) {
        throw new LadleException(
            "Column %s is declared %s but arrives as %s. If the table was just altered, run again;"
                + " in a view or query, CAST the column.",
            columns.get(i).name(), columns.get(i).type(), fields[i].getMysqlType());
      }
    }
    packet = new RowPacket(fields);
  }

  /** Adds the result's current row. */
  public void addRow(ResultSet result, Batch into) throws SQLException {
    for (int i = 0; i < decoders.length; i++) {
      byte[] sent = result.getBytes(i + 1);
      add(i, sent == null ? null : WireValue.of(sent), into);
    }
  }

  /**
   * Adds the next row and returns about how many bytes it held, or -1 at the end. It reads beneath
   * the result set, which takes the connection's lock for every value.
   */
  public long addNextRow(ResultSet result, Batch into) throws SQLException {
    try {
      Row row = ((ResultSetImpl) result).getRows().next();
      if (row == null) {
        // The rows also end if the result was closed under them. That must fail, as this call then
        // does.
        if (result.next()) {
          throw new IllegalStateException("a result went on after its end");
        }
        return -1;
      }
      RowPacket values = requireNonNull(packet);
      values.open(row);
      for (int i = 0; i < decoders.length; i++) {
        add(i, values.next(i), into);
      }
      return values.close();
    } catch (CJException e) {
      throw SQLExceptionsMapping.translateException(e);
    }
  }

  private void add(int column, @Nullable WireValue wire, Batch into) {
    Vector vector = into.column(column);
    if (wire == null) {
      vector.addNull();
      return;
    }
    try {
      decoders[column].add(
          holdsCharacters[column] && !wire.isUtf8() ? repaired(column, wire) : wire, vector);
    } catch (ArithmeticException e) {
      throw new LadleException(
          e,
          "Column %s holds a value that does not fit its declared type, %s. In a view or query,"
              + " CAST it to a wider one.",
          columns.get(column).name(),
          columns.get(column).type());
    }
    if (vector.isNull(vector.size() - 1)) {
      invalidDates.merge(columns.get(column).name(), 1L, Long::sum);
    }
  }

  private WireValue repaired(int column, WireValue wire) {
    Utf8.Repaired repaired = wire.repaired();
    if (repaired.lossy()) {
      lostCharacters.merge(columns.get(column).name(), 1L, Long::sum);
    }
    return WireValue.of(repaired.text().getBytes(UTF_8));
  }

  public ValueLosses losses() {
    return new ValueLosses(invalidDates, lostCharacters, Map.of(), Map.of(), Map.of());
  }

  /** Returns the form in which {@link #addSent} takes a column's values. */
  public Wire wire(int column) {
    return mappings.get(column).wire();
  }

  /** Adds one value that has been put into the form which the binary protocol gives it. */
  public void addSent(int column, byte[] bytes, int offset, int length, Batch into) {
    given.lookIn(bytes);
    given.moveTo(offset, length);
    add(column, given, into);
  }
}
