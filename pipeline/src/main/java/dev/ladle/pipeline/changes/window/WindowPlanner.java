package dev.ladle.pipeline.changes.window;

import dev.ladle.common.table.SyncPeriod;
import dev.ladle.extractor.schema.Zone;
import dev.ladle.extractor.source.Watermark;
import dev.ladle.pipeline.changes.PeriodPlan;
import dev.ladle.pipeline.changes.TableWatermark;
import dev.ladle.pipeline.changes.Timing;
import dev.ladle.pipeline.source.LatestSnapshot;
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
record WindowPlanner(SourceTable table, List<SourceServer> servers, Timing timing) {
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
      periods.add(period);
      complete = period.completeUntil();
    }
    return periods;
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
