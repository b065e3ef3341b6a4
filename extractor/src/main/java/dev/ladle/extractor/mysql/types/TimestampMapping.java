package dev.ladle.extractor.mysql.types;

import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.ColumnType.Kind;
import dev.ladle.common.rows.Vector;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.SourceType;
import dev.ladle.extractor.schema.ValueStyle;
import dev.ladle.extractor.schema.Zone;
import dev.ladle.extractor.values.StoredTimes;
import java.time.ZoneId;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * DATETIME is a wall clock and TIMESTAMP an instant; either may be stored as either, or as text.
 */
final class TimestampMapping {
  private TimestampMapping() {}

  static ColumnMapping of(SourceColumn column, ValueStyle style, @Nullable ColumnType wanted) {
    if (wanted != null && wanted.kind() == Kind.BIGINT) {
      return epochMillis(column, style);
    }
    Kind kind = StoredTimes.kind(column, style, wanted);
    boolean storesInstant = kind == Kind.TIMESTAMP_UTC || kind == Kind.TIMESTAMP_INT96;
    Zone zone = style.zone();
    if (column.type().family() == SourceType.Family.TIMESTAMP
        && (storesInstant || !zone.servers())) {
      // Printed in the session's zone, two instants can look the same when the clocks go back.
      LongUnaryOperator convert =
          storesInstant ? micros -> micros : micros -> StoredTimes.wallClock(micros, zone.id());
      return ColumnMapping.of(
          instantMicros(column),
          Wire.INTEGER,
          kind,
          (wire, into) ->
              add(
                  wire.signed() == 0 ? WireValue.INVALID : convert.applyAsLong(wire.signed()),
                  into,
                  column,
                  style));
    }
    if (storesInstant) {
      ZoneId id = StoredTimes.zoneOfInstants(column, style);
      return ColumnMapping.of(
          column.sql(),
          Wire.DATE,
          kind,
          (wire, into) -> add(instant(wire.micros(), id, column), into, column, style));
    }
    return ColumnMapping.of(
        column.sql(), Wire.DATE, kind, (wire, into) -> add(wire.micros(), into, column, style));
  }

  /** Stores a time as Sqoop's Parquet does. A DATE stands for its first moment. */
  static ColumnMapping epochMillis(SourceColumn column, ValueStyle style) {
    ColumnType instant = ColumnType.of(Kind.TIMESTAMP_UTC);
    ColumnMapping exact = of(column, style, instant);
    return ColumnMapping.of(
        exact.select(),
        exact.wire(),
        Kind.BIGINT,
        (wire, into) -> {
          exact.decoder().add(wire, into);
          int row = into.size() - 1;
          into.values()[row] = StoredTimes.wholeMillis(into.value(row), column);
        });
  }

  /** Returns a TIMESTAMP in microseconds since 1970; the zero date is 0. */
  static String instantMicros(SourceColumn column) {
    return "IF("
        + column.sql()
        + " <=> NULL, NULL, CAST(COALESCE(UNIX_TIMESTAMP("
        + column.sql()
        + "), 0) * 1000000 AS SIGNED))";
  }

  private static void add(long micros, Vector into, SourceColumn column, ValueStyle style) {
    if (micros == WireValue.INVALID) {
      into.addNull();
    } else {
      StoredTimes.add(micros, into, column, style);
    }
  }

  private static long instant(long wallClock, ZoneId zone, SourceColumn column) {
    return wallClock == WireValue.INVALID
        ? wallClock
        : StoredTimes.instant(wallClock, zone, column);
  }

  /** Stores a TIME as Sqoop does: as that time on 1 January 1970, in milliseconds. */
  static ColumnMapping timeMillis(SourceColumn column, ValueStyle style) {
    long midnight = StoredTimes.millisOfTimeZero(column, style);
    String micros =
        "TIMESTAMPDIFF(MICROSECOND, '2000-01-01', ADDTIME(TIMESTAMP'2000-01-01 00:00:00', "
            + column.sql()
            + "))";
    return ColumnMapping.of(
        micros,
        Wire.INTEGER,
        Kind.BIGINT,
        (wire, into) -> into.add(midnight + StoredTimes.wholeMillis(wire.signed(), column)));
  }
}
