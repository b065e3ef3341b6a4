package dev.ladle.extractor.postgres;

import static java.util.stream.Collectors.joining;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.Bytes;
import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.Days;
import dev.ladle.common.rows.LittleEndian;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.rows.ValuePrinter;
import dev.ladle.common.rows.Vector;
import dev.ladle.extractor.schema.RowMapping;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.SourceType;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.schema.ValueStyle;
import dev.ladle.extractor.schema.Zone;
import dev.ladle.extractor.source.RowHash;
import dev.ladle.extractor.values.StoredMicros;
import dev.ladle.extractor.values.StoredTimes;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.time.LocalTime;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A hash of the binary form of a row, which PostgreSQL makes with {@code record_send} and Java from
 * stored values.
 *
 * <p>Different values must never get the same bytes. Equal values may get different ones, which
 * only costs a fetch.
 */
record PostgresRowHash(RowMapping mapping) implements RowHash {
  /** Writes a stored value that is not NULL as the server would. */
  private interface Sender {
    void send(Vector values, int row, Bytes out);
  }

  private record Field(String sql, WireForm form, Sender sender) {}

  /** Two types with no common form never compare equal, so their rows are always fetched. */
  private static final Field NEVER_EQUAL =
      new Field("true", WireForm.BOOLEAN, (values, row, out) -> out.add(0));

  private List<Field> fields() {
    Schema schema = mapping.schema();
    return IntStream.range(0, schema.size())
        .mapToObj(i -> field(mapping.columns().get(i), schema.type(i), mapping.style()))
        .toList();
  }

  private static Field field(SourceColumn column, ColumnType stored, ValueStyle style) {
    SourceType type = column.type();
    WireForm form = WireForm.of(type);
    String sql = WireForm.select(column);
    ColumnType.Kind kind = stored.kind();
    return switch (type.family()) {
      case INTEGER, YEAR, DECIMAL -> number(column, stored);
      case BIT ->
          kind == ColumnType.Kind.BOOLEAN
              ? new Field(sql, form, (values, row, out) -> out.add((int) values.value(row)))
              : NEVER_EQUAL;
      case FLOAT, DOUBLE ->
          kind == ColumnType.Kind.DOUBLE
              ? new Field(
                  sql, WireForm.DOUBLE, (values, row, out) -> addLong(values.value(row), out))
              : kind == ColumnType.Kind.FLOAT && form == WireForm.REAL
                  ? new Field(sql, form, (values, row, out) -> addInt((int) values.value(row), out))
                  : NEVER_EQUAL;
      case DATE, DATETIME, TIMESTAMP -> moment(column, form, stored, style.zone());
      case TIME -> stored.isText() ? new Field(sql, form, PostgresRowHash::sendTime) : NEVER_EQUAL;
      case TEXT, ENUM, JSON, BINARY, SPATIAL ->
          kind == ColumnType.Kind.STRING || kind == ColumnType.Kind.BINARY
              ? new Field(sql, form, PostgresRowHash::sendBytes)
              : NEVER_EQUAL;
    };
  }

  private static Field number(SourceColumn column, ColumnType stored) {
    String number = WireForm.NUMERIC.cast(column.sql());
    if (stored.integerBits() > 0 && column.type().family() == SourceType.Family.INTEGER) {
      return new Field(
          column.sql(), WireForm.BIGINT, (values, row, out) -> addLong(values.value(row), out));
    }
    if (stored.kind() == ColumnType.Kind.STRING) {
      return new Field(WireForm.select(column), WireForm.TEXT, PostgresRowHash::sendBytes);
    }
    // Adding zero pads the fraction to the stored scale, and never rounds.

    return stored.kind() != ColumnType.Kind.DECIMAL
        ? NEVER_EQUAL
        : new Field(
            "NULLIF("
                + number
                + ", 'NaN') + "
                + BigDecimal.valueOf(0, stored.scale()).toPlainString(),
            WireForm.TEXT,
            ValuePrinter::print);
  }

  /** Returns a date or a time with what is stored in the place of infinity. */
  static String finite(SourceColumn column, ColumnType stored, Zone zone) {
    String sql = WireForm.select(column);
    return "CASE "
        + sql
        + Stream.of(true, false)
            .map(
                greatest ->
                    " WHEN '"
                        + (greatest ? "" : "-")
                        + "infinity' THEN '"
                        + StoredTimes.end(greatest, column, stored, zone)
                        + "Z'")
            .collect(joining())
        + " ELSE "
        + sql
        + " END";
  }

  private static Field moment(SourceColumn column, WireForm form, ColumnType stored, Zone zone) {
    String finite = stored.isText() ? WireForm.select(column) : finite(column, stored, zone);
    StoredMicros.Micros micros =
        form == WireForm.TIMESTAMPTZ
            ? StoredMicros.instant(stored, zone)
            : StoredMicros.wallClock(stored, zone);
    if (form == WireForm.DATE) {
      return new Field(
          finite,
          form,
          (values, row, out) -> {
            long time = micros.of(values, row);
            if (stored.kind() == ColumnType.Kind.DATE || time % Days.MICROS_PER_DAY == 0) {
              addInt(
                  (int)
                          (stored.kind() == ColumnType.Kind.DATE
                              ? values.value(row)
                              : time / Days.MICROS_PER_DAY)
                      - WireForm.DAYS_TO_2000,
                  out);
            }
          });
    }
    return new Field(
        finite,
        form,
        (values, row, out) -> {
          long time = micros.of(values, row);
          if (time != StoredMicros.IMPOSSIBLE) {
            addLong(time - WireForm.MICROS_TO_2000, out);
          }
        });
  }

  private static void sendTime(Vector values, int row, Bytes out) {
    String text = ValuePrinter.show(values, row);
    if (text.matches("([01]\\d|2[0-3])(:[0-5]\\d){2}(\\.\\d{1,6})?")) {
      addLong(LocalTime.parse(text).toNanoOfDay() / 1000, out);
    }
  }

  private static void sendBytes(Vector values, int row, Bytes out) {
    out.add(
        values.heap().array(),
        Vector.offsetOf(values.value(row)),
        Vector.lengthOf(values.value(row)));
  }

  private static void addInt(int value, Bytes out) {
    int at = out.extend(Integer.BYTES);
    ByteBuffer.wrap(out.array()).putInt(at, value);
  }

  private static void addLong(long value, Bytes out) {
    int at = out.extend(Long.BYTES);
    LittleEndian.putLong(out.array(), at, Long.reverseBytes(value));
  }

  /** Returns the first 64 bits of the row's SHA-256. A server in FIPS mode has no MD5. */
  @Override
  public Sql sql() {
    return Sql.of(
        "('x' || encode(substr(sha256(record_send(ROW("
            + fields().stream().map(field -> field.form.cast(field.sql)).collect(joining(", "))
            + "))), 1, 8), 'hex'))::bit(64)::int8");
  }

  @Override
  public IntToLongFunction of(Batch rows) {
    List<Field> fields = fields();
    Vector[] columns =
        mapping.schema().names().stream()
            .map(name -> rows.column(rows.schema().indexOf(name)))
            .toArray(Vector[]::new);
    MessageDigest digest = RowHash.sha256();
    Bytes record = new Bytes();
    return row -> {
      record.clear();
      addInt(columns.length, record);
      for (int i = 0; i < columns.length; i++) {
        Field field = fields.get(i);
        addInt(field.form.oid(), record);
        addInt(-1, record);
        if (!columns[i].isNull(row)) {
          int start = record.size();
          field.sender.send(columns[i], row, record);
          ByteBuffer.wrap(record.array()).putInt(start - Integer.BYTES, record.size() - start);
        }
      }
      digest.update(record.array(), 0, record.size());
      return ByteBuffer.wrap(digest.digest()).getLong();
    };
  }
}
