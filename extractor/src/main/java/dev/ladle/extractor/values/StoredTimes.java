package dev.ladle.extractor.values;

import dev.ladle.common.rows.Bytes;
import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.Days;
import dev.ladle.common.rows.ValuePrinter;
import dev.ladle.common.rows.Vector;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Problem;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.SourceType;
import dev.ladle.extractor.schema.ValueStyle;
import dev.ladle.extractor.schema.Zone;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Stores wall clocks and instants. Either may be stored as either, or as text. */
public final class StoredTimes {
  private StoredTimes() {}

  /** Returns how a column is stored, if not as milliseconds. */
  public static ColumnType.Kind kind(
      SourceColumn column, ValueStyle style, @Nullable ColumnType wanted) {
    if (wanted != null) {
      return switch (wanted.kind()) {
        case TIMESTAMP_UTC, TIMESTAMP_INT96, STRING -> wanted.kind();
        default -> ColumnType.Kind.TIMESTAMP;
      };
    }
    if (style.text()) {
      return ColumnType.Kind.TIMESTAMP;
    }
    ColumnType.Kind asked =
        switch (style.timestamps()) {
          case INT64 ->
              column.type().family() == SourceType.Family.TIMESTAMP
                  ? ColumnType.Kind.TIMESTAMP_UTC
                  : ColumnType.Kind.TIMESTAMP;
          case INT96 -> ColumnType.Kind.TIMESTAMP_INT96;
          case STRING -> ColumnType.Kind.STRING;
        };
    return style.format().storedType(ColumnType.of(asked)).kind();
  }

  public static void add(long micros, Vector into, SourceColumn column, ValueStyle style) {
    if (into.type().kind() != ColumnType.Kind.STRING) {
      into.add(micros);
      return;
    }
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

  /** Prints what follows the seconds of a time of day. */
  public static void printFraction(int micros, int digits, boolean likeSqoop, Bytes out) {
    if (!likeSqoop) {
      ValuePrinter.fixedFraction(micros, digits, out);
    } else if (micros != 0) {
      ValuePrinter.shortestFraction(micros, out);
    }
  }

  public static long wallClock(long instant, ZoneId zone) {
    return instant
        + zone.getRules()
                .getOffset(Instant.ofEpochSecond(Math.floorDiv(instant, Days.MICROS_PER_SECOND)))
                .getTotalSeconds()
            * Days.MICROS_PER_SECOND;
  }

  /** A DATE stands for its first moment. */
  public static long instant(long wallClock, ZoneId zone, SourceColumn column) {
    if (column.type().family() == SourceType.Family.DATE) {
      return Days.wallClock(wallClock).atZone(zone).toEpochSecond() * Days.MICROS_PER_SECOND;
    }
    List<ZoneOffset> offsets = zone.getRules().getValidOffsets(Days.wallClock(wallClock));
    if (offsets.isEmpty()) {
      throw new LadleException(
              "Column %s holds %s, a time that the clocks skipped in %s, so INT96 cannot hold it.",
              column.name(), Days.wallClock(wallClock).toString().replace('T', ' '), zone)
          .as(Problem.SKIPPED_TIME);
    }
    return wallClock - offsets.get(0).getTotalSeconds() * Days.MICROS_PER_SECOND;
  }

  public static ZoneId zoneOfInstants(SourceColumn column, ValueStyle style) {
    return style.zone().require("column " + column.name() + " must be stored as an instant");
  }

  /**
   * Sqoop stores a TIME as that time on 1 January 1970, in milliseconds. This returns that day's
   * start.
   */
  public static long millisOfTimeZero(SourceColumn column, ValueStyle style) {
    return LocalDate.EPOCH.atStartOfDay(zoneOfInstants(column, style)).toInstant().toEpochMilli();
  }

  public static long wholeMillis(long micros, SourceColumn column) {
    if (micros % 1000 != 0) {
      throw new LadleException(
              "Column %s holds a time finer than a millisecond, which a bigint of milliseconds"
                  + " cannot hold. It needs another type, and so a new directory.",
              column.name())
          .as(Problem.UNFIT_TYPE);
    }
    return micros / 1000;
  }

  /**
   * Returns what stands for infinity, or else for its opposite. An instant is in UTC, and lies in
   * the years 1 to 9999 in the zone too.
   */
  public static LocalDateTime end(
      boolean greatest, SourceColumn column, ColumnType stored, Zone zone) {
    LocalDateTime end =
        greatest
            ? LocalDate.of(9999, 12, 31)
                .atTime(LocalTime.MAX)
                .truncatedTo(
                    stored.kind() == ColumnType.Kind.BIGINT ? ChronoUnit.MILLIS : ChronoUnit.MICROS)
            : LocalDate.of(1, 1, 1).atStartOfDay();
    int offset =
        column.type().family() == SourceType.Family.TIMESTAMP
            ? zone.id().getRules().getOffset(end).getTotalSeconds()
            : 0;
    return end.minusSeconds(greatest ? Math.max(0, offset) : Math.min(0, offset));
  }
}
