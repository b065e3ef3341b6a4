package dev.ladle.pipeline.imports;

import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Warning;
import dev.ladle.extractor.schema.CheckColumns;
import dev.ladle.extractor.schema.Selection;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.SourceType;
import dev.ladle.extractor.schema.Zone;
import dev.ladle.extractor.source.SourceDatabase;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The rows stamped from {@code lastValue} up to, but not at, the database's clock. */
public record ModifiedSlice(
    String column, @Nullable String lastValue, CheckColumns.@Nullable Unit unit) implements Slice {
  @Override
  public Bounds bounds(SourceDatabase database, Selection selection, Zone zone, Reporter reporter) {
    SourceColumn stamp = selection.relation().require(List.of(column), "--check-column").get(0);
    CheckColumns checks = new CheckColumns(List.of(stamp), unit, zone);
    if (unit != null) {
      checks.requireDays();
    }
    LocalDateTime start = lastValue == null ? null : LastValues.time(lastValue);
    Zone.Moment from = start == null ? null : zone.at(firstStampFrom(start, stamp.type()));
    OffsetDateTime now = zone.show(database.watermarks().clock());
    if (from != null && from.wallClock().toLocalTime().equals(LocalTime.of(23, 59, 59))) {
      reporter.warning(
          Warning.LAST_VALUE,
          "--last-value is inclusive, so rows stamped at 23:59:59 belong to the day before as well"
              + " and are read twice. Start at 00:00:00, or use --dt.");
    }
    if (from != null && from.instant().isAfter(now.toInstant())) {
      reporter.warning(
          Warning.LAST_VALUE,
          "The last value %s lies after the database's clock, %s, so no row is read. Check it and"
              + " --time-zone.",
          lastValue,
          LastValues.text(now.toLocalDateTime()));
    }
    if (from == null) {
      LastValues.warnOfNulls(database, selection, stamp, reporter);
    } else {
      database.watermarks().stamps(checks).warnIfUnindexed(selection.relation(), reporter);
    }
    LocalDateTime next = zone.from(now).wallClock();
    if (stamp.type().family() == SourceType.Family.DATE) {
      // Otherwise a row that changes later today would fall in no window.
      next = next.truncatedTo(ChronoUnit.DAYS);
      reporter.warning(
          Warning.LAST_VALUE,
          stamp.name()
              + " is a DATE, so the next import reads today's rows again. Use --merge-key, not"
              + " --append.");
    }
    return new Bounds(
        database
            .watermarks()
            .stamps(checks)
            .between(from, new Zone.Moment(now.toInstant(), now.toLocalDateTime())),
        from == null ? null : zone.show(from.instant()),
        now,
        LastValues.text(next));
  }

  /** The bound is exact: 23:59:59.999 must not reach back to what the column stores as 23:59:59. */
  private static LocalDateTime firstStampFrom(LocalDateTime time, SourceType type) {
    if (!type.isDate()) {
      return time;
    }
    long step =
        type.family() == SourceType.Family.DATE
            ? Duration.ofDays(1).toNanos()
            : (long) Math.pow(10, 9 - type.size());
    return time.plusNanos(Math.floorMod(-time.toLocalTime().toNanoOfDay(), step));
  }
}
