package dev.ladle.extractor.mysql.types;

import dev.ladle.common.rows.Bytes;
import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.ColumnType.Kind;
import dev.ladle.common.rows.Days;
import dev.ladle.common.rows.LittleEndian;
import dev.ladle.common.rows.Vector;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Problem;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.SourceType;
import dev.ladle.extractor.schema.ValueStyle;
import dev.ladle.extractor.values.Conversion;
import dev.ladle.extractor.values.StoredTimes;
import org.jspecify.annotations.Nullable;

/** The one place that decides, for each MySQL type, what is selected, stored and decoded. */
record ColumnMapping(String select, Wire wire, ColumnType type, Decoder decoder) {
  static ColumnMapping of(SourceColumn column, ValueStyle asked) {
    ValueStyle style = asked.of(column);
    ColumnType wanted = style.typeOf(column.name());
    ColumnMapping mapping = natural(column, style, wanted);
    if (wanted != null && !wanted.equals(mapping.type)) {
      return mapping.convertedTo(wanted, column);
    }
    return mapping;
  }

  private static ColumnMapping natural(
      SourceColumn column, ValueStyle style, @Nullable ColumnType wanted) {
    SourceType type = column.type();
    String sql = column.sql();
    return switch (type.family()) {
      case INTEGER ->
          type.isTinyInt1() && style.tinyIntIsBoolean() && wanted == null
              ? trueOrFalse(column)
              : integer(sql, type.size() + (type.unsigned() ? 1 : 0), type.unsigned());
      case YEAR -> integer(sql, 16, true);
      case BIT ->
          integer("CAST(" + sql + " AS UNSIGNED)", type.size() == 1 ? 1 : type.size() + 1, true);
      case DECIMAL ->
          new ColumnMapping(
              sql,
              Wire.BYTES,
              ColumnType.decimal(type.size(), type.scale()),
              WireValue::addDecimal);
      case FLOAT ->
          of(
              sql,
              Wire.FLOATING,
              Kind.FLOAT,
              (wire, into) -> into.add(Float.floatToRawIntBits((float) wire.floating())));
      case DOUBLE ->
          of(
              sql,
              Wire.FLOATING,
              Kind.DOUBLE,
              (wire, into) -> into.add(Double.doubleToRawLongBits(wire.floating())));
      case DATE ->
          wanted != null && (wanted.kind() == Kind.BIGINT || wanted.isInstant())
              ? TimestampMapping.of(column, style, wanted)
              : of(sql, Wire.DATE, Kind.DATE, ColumnMapping::addDate);
      case DATETIME, TIMESTAMP -> TimestampMapping.of(column, style, wanted);
      case TIME ->
          wanted != null && wanted.kind() == Kind.BIGINT
              ? TimestampMapping.timeMillis(column, style)
              : of(
                  sql,
                  Wire.TIME,
                  Kind.TIME,
                  (wire, into) -> addTime(wire, into, type.size(), style.likeSqoop()));
      case TEXT, ENUM, JSON ->
          of(MySqlSyntax.markedText(column), Wire.BYTES, Kind.STRING, WireValue::addBytes);
      case BINARY, SPATIAL -> of(sql, Wire.BYTES, Kind.BINARY, WireValue::addBytes);
    };
  }

  static ColumnMapping of(String select, Wire wire, Kind kind, Decoder decoder) {
    return new ColumnMapping(select, wire, ColumnType.of(kind), decoder);
  }

  private static ColumnMapping integer(String sql, int bits, boolean unsigned) {
    if (bits > 64) {
      return new ColumnMapping(
          sql, Wire.INTEGER, ColumnType.decimal(20, 0), ColumnMapping::addUnsignedLong);
    }
    Kind kind =
        bits == 1
            ? Kind.BOOLEAN
            : bits <= 8
                ? Kind.TINYINT
                : bits <= 16 ? Kind.SMALLINT : bits <= 32 ? Kind.INT : Kind.BIGINT;
    return of(
        sql,
        Wire.INTEGER,
        kind,
        unsigned
            ? (wire, into) -> into.add(wire.unsigned())
            : (wire, into) -> into.add(wire.signed()));
  }

  private static void addUnsignedLong(WireValue wire, Vector into) {
    Bytes heap = into.heap();
    int start = heap.extend(9);
    heap.array()[start] = 0;
    LittleEndian.putLong(heap.array(), start + 1, Long.reverseBytes(wire.unsigned()));
    into.addHeapFrom(start);
  }

  private static ColumnMapping trueOrFalse(SourceColumn column) {
    return of(
        column.sql(),
        Wire.INTEGER,
        Kind.BOOLEAN,
        (wire, into) -> {
          long value = wire.signed();
          if (value != 0 && value != 1) {
            throw new LadleException(
                    "Column %s is a TINYINT(1), which Sqoop's files show as true or false, but it"
                        + " holds %s.",
                    column.name(), value)
                .as(Problem.NOT_A_BOOLEAN);
          }
          into.add(value);
        });
  }

  private static void addDate(WireValue wire, Vector into) {
    int days = wire.days();
    if (days == Days.INVALID) {
      into.addNull();
    } else {
      into.add(days);
    }
  }

  private static void addTime(WireValue wire, Vector into, int fractionDigits, boolean text) {
    int start = into.heap().size();
    int micros = wire.printTime(into.heap());
    StoredTimes.printFraction(micros, fractionDigits, text, into.heap());
    into.addHeapFrom(start);
  }

  private ColumnMapping convertedTo(ColumnType wanted, SourceColumn column) {
    Vector natural = new Vector(type);
    return new ColumnMapping(
        select,
        wire,
        wanted,
        (sent, into) -> {
          natural.clear();
          decoder.add(sent, natural);
          Conversion.add(natural, 0, into, column);
        });
  }
}
