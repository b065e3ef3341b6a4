package dev.ladle.pipeline.feed.window;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.model.TableVersion;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Warning;
import dev.ladle.extractor.schema.Zone;
import dev.ladle.extractor.source.SourceMetadata;
import dev.ladle.extractor.source.Watermark;
import dev.ladle.pipeline.feed.PeriodPlan;
import dev.ladle.pipeline.feed.TableWatermark;
import dev.ladle.pipeline.feed.Timing;
import dev.ladle.pipeline.feed.ZoneGuard;
import dev.ladle.pipeline.source.LatestSnapshot;
import dev.ladle.pipeline.source.Shard;
import dev.ladle.pipeline.source.SourceServer;
import dev.ladle.pipeline.source.SourceTable;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Works out each night's window, so that together they miss no change. */
record WindowPlanner(
    SourceTable table, List<SourceServer> servers, Timing timing, Reporter reporter) {
  // Without the zone's rules, the clocks may have gone back since a watermark was set.
  private static final Duration CLOCK_CHANGE = Duration.ofHours(1);

  List<PeriodPlan> plan(List<SyncPeriod> days, @Nullable LatestSnapshot previous, boolean reload)
      throws IOException {
    Zone zone = table.zone();
    Instant clock = SourceServer.clock(servers);
    Instant complete = previous == null ? null : previous.completeUntil(zone);
    TableWatermark committedUntil =
        TableWatermark.of(
            table, servers, complete, zone.endOf(days.get(days.size() - 1)).instant());
    ZoneGuard guard = new ZoneGuard(table, timing.lookback());
    // A day that ended long ago can get no further stamp in any zone.
    Instant end = zone.endOf(days.get(days.size() - 1)).instant();
    Instant earliestNext =
        committedUntil.moment().minus(guard.greatestLag(clock)).isBefore(end)
            ? guard.earliestNext(clock, committedUntil.moment())
            : end;
    List<PeriodPlan> periods = new ArrayList<>();
    for (SyncPeriod day : days) {
      Zone.Moment from =
          previous == null || complete == null || table.first().checks().isEmpty()
              ? null
              : from(day, previous, complete);
      boolean last = periods.size() == days.size() - 1;
      // A reload comes first, because that night's manifest records the new columns as read.

      PeriodPlan period =
          committedUntil.plan(
              day,
              zone,
              from,
              clock,
              !table.first().checks().isEmpty(),
              from == null || (reload && periods.isEmpty()) || (timing.full() && last),
              last);
      periods.add(period.with(guard.note(earliestNext, period.completeUntil())));
      complete = period.completeUntil();
    }
    // This comes after the notes, so that no row can appear between the two unseen.
    PeriodPlan first = periods.get(0);
    if (previous != null && first.from() != null) {
      Instant known = previous.completeUntil(zone);
      Instant resumeAt = guard.resumeAt(previous.newestStamps(), known);
      if (resumeAt.isBefore(known)) {
        periods.set(0, first.readingFrom(from(first.when(), previous, resumeAt)));
      }
      if (gainedOldRows(previous, requireNonNull(periods.get(0).from()))) {
        periods.set(0, periods.get(0).readingWholeTable());
      }
    }
    return periods;
  }

  /**
   * A partition that was filled elsewhere and then swapped in holds stamps that no window reaches.
   */
  private boolean gainedOldRows(LatestSnapshot previous, Zone.Moment from) {
    for (Shard shard : table.shards()) {
      TableVersion was = previous.versionOf(shard.id());
      List<String> partitions = was == null ? List.of() : table.versionOf(shard).newPartitions(was);
      SourceMetadata catalog = shard.database().metadata();
      if (!partitions.isEmpty()
          && catalog.exists(
              catalog
                  .inPartitions(shard.selection(), partitions)
                  .and(shard.stamps().between(null, from)))) {
        reporter.warning(
            Warning.RELOAD,
            "Every row is read again, because a partition or a child table was added or swapped,"
                + " and holds rows with old stamps.");
        return true;
      }
    }
    return false;
  }

  private Zone.Moment from(SyncPeriod day, LatestSnapshot previous, Instant complete) {
    Zone zone = table.zone();
    boolean again = day.equals(previous.period());
    boolean redo = again && (timing.force() || timing.full());
    Instant start =
        again && !redo ? complete : Watermark.earlier(complete, zone.startOf(day).instant());
    boolean unsure =
        zone.name() == null && !zone.show(start).toLocalTime().equals(LocalTime.MIDNIGHT);
    Instant from = start.minus(timing.lookback()).minus(unsure ? CLOCK_CHANGE : Duration.ZERO);
    return zone.from(
        zone.show(redo ? Watermark.earlier(from, previous.readFrom(zone).orElse(from)) : from));
  }
}
