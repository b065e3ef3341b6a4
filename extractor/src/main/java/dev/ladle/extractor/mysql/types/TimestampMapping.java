package dev.ladle.extractor.mysql.types;

import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.ColumnType.Kind;
import dev.ladle.common.rows.Days;
import dev.ladle.common.rows.ValuePrinter;
import dev.ladle.common.rows.Vector;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Remedy;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.SourceType;
import dev.ladle.extractor.schema.ValueStyle;
import dev.ladle.extractor.schema.Zone;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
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
    Kind kind = storedKind(column, style, wanted);
    boolean storesInstant = kind == Kind.TIMESTAMP_UTC || kind == Kind.TIMESTAMP_INT96;
    Zone zone = style.zone();
    if (column.type().family() == SourceType.Family.TIMESTAMP
        && (storesInstant || !zone.servers())) {
      // Printed in the session's zone, two instants can look the same when the clocks go back.
      LongUnaryOperator convert =
          storesInstant ? micros -> micros : micros -> wallClock(micros, zone.id());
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
      ZoneId id = zone.require("column " + column.name() + " must be stored as an instant");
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
          into.values()[row] = wholeMillis(into.value(row), column);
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

  private static Kind storedKind(
      SourceColumn column, ValueStyle style, @Nullable ColumnType wanted) {
    if (wanted != null) {
      return switch (wanted.kind()) {
        case TIMESTAMP_UTC, TIMESTAMP_INT96, STRING -> wanted.kind();
        default -> Kind.TIMESTAMP;
      };
    }
    if (style.text()) {
      return Kind.TIMESTAMP;
    }
    Kind asked =
        switch (style.timestamps()) {
          case INT64 ->
              column.type().family() == SourceType.Family.TIMESTAMP
                  ? Kind.TIMESTAMP_UTC
                  : Kind.TIMESTAMP;
          case INT96 -> Kind.TIMESTAMP_INT96;
          case STRING -> Kind.STRING;
        };
    return style.format().storedType(ColumnType.of(asked)).kind();
  }

  private static void add(long micros, Vector into, SourceColumn column, ValueStyle style) {
    if (micros == WireValue.INVALID) {
      into.addNull();
    } else if (into.type().kind() != Kind.STRING) {
      into.add(micros);
    } else {
      int start = into.heap().size();
      int fraction = (int) Math.floorMod(micros, Days.MICROS_PER_SECOND);
      ValuePrinter.wholeSeconds(micros, into.heap());
      if (style.likeSqoop()) {
        ValuePrinter.shortestFraction(fraction, into.heap());
      } else {
        ValuePrinter.fixedFraction(fraction, column.type().size(), into.heap());
      }
      into.addHeapFrom(start);
    }
  }

  static long wallClock(long instant, ZoneId zone) {
    return instant
        + zone.getRules()
                .getOffset(Instant.ofEpochSecond(Math.floorDiv(instant, Days.MICROS_PER_SECOND)))
                .getTotalSeconds()
            * Days.MICROS_PER_SECOND;
  }

  private static long instant(long wallClock, ZoneId zone, SourceColumn column) {
    if (wallClock == WireValue.INVALID) {
      return wallClock;
    }
    if (column.type().family() == SourceType.Family.DATE) {
      return Days.wallClock(wallClock).atZone(zone).toEpochSecond() * Days.MICROS_PER_SECOND;
    }
    List<ZoneOffset> offsets = zone.getRules().getValidOffsets(Days.wallClock(wallClock));
    if (offsets.isEmpty()) {
      throw new LadleException(
          "Column %s holds %s, a time that the clocks skipped in %s, so INT96 cannot hold it. %s",
          column.name(),
          Days.wallClock(wallClock).toString().replace('T', ' '),
          zone,
          Remedy.firstOffered("Use --timestamps string.", "Correct it in MySQL."));
    }
    return wallClock - offsets.get(0).getTotalSeconds() * Days.MICROS_PER_SECOND;
  }

  /** Stores a TIME as Sqoop does: as that time on 1 January 1970, in milliseconds. */
  static ColumnMapping timeMillis(SourceColumn column, ValueStyle style) {
    ZoneId zone = style.zone().require("column " + column.name() + " must be stored as an instant");
    long midnight = LocalDate.EPOCH.atStartOfDay(zone).toInstant().toEpochMilli();
    String micros =
        "TIMESTAMPDIFF(MICROSECOND, '2000-01-01', ADDTIME(TIMESTAMP'2000-01-01 00:00:00', "
            + column.sql()
            + "))";
    return ColumnMapping.of(
        micros,
        Wire.INTEGER,
        Kind.BIGINT,
        (wire, into) -> into.add(midnight + wholeMillis(wire.signed(), column)));
  }

  private static long wholeMillis(long micros, SourceColumn column) {
    if (micros % 1000 != 0) {
      throw new LadleException(
          "Column %s holds a time finer than a millisecond, which a bigint of milliseconds cannot"
              + " hold. Store it as text%s, in a new directory.",
          column.name(), Remedy.firstOffered(" with --map-column-java"));
    }
    return micros / 1000;
  }
}
