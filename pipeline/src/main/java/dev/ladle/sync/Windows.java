package dev.ladle.sync;

import dev.ladle.mysql.Horizon;
import dev.ladle.mysql.Zone;
import dev.ladle.table.Shard;
import dev.ladle.table.SourceTable;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Works out each night's window, so that together they miss no change. */
record Windows(SourceTable table, List<Server> servers, SyncRequest.Timing timing) {
  // Without the zone's rules, the clocks may have gone back since a watermark was set.
  private static final Duration CLOCK_CHANGE = Duration.ofHours(1);

  /** {@code prior} is null if there is nothing to go on from. */
  List<Night> plan(List<LocalDate> days, @Nullable Prior prior, boolean reload) throws IOException {
    Zone zone = table.zone();
    Instant clock = servers.get(0).horizon().clock();
    Instant complete = prior == null ? null : prior.completeUntil(zone);
    Instant settled = settled(complete);
    List<Night> nights = new ArrayList<>();
    for (LocalDate day : days) {
      Zone.Moment to = zone.startOf(day.plusDays(1));
      Zone.Moment from =
          prior == null || complete == null || table.first().checks().isEmpty()
              ? null
              : from(day, prior, complete);
      boolean last = nights.size() == days.size() - 1;
      complete = Horizon.earlier(to.instant(), settled);
      // A reload comes first, because that night's manifest records the new columns as read.
      nights.add(
          new Night(
              day,
              clock.isBefore(to.instant()),
              from,
              to,
              complete,
              from == null || (reload && nights.isEmpty()) || (timing.full() && last)));
    }
    return nights;
  }

  private Zone.Moment from(LocalDate day, Prior prior, Instant complete) {
    Zone zone = table.zone();
    boolean again = day.equals(prior.day());
    boolean redo = again && (timing.force() || timing.full());
    Instant start =
        again && !redo ? complete : Horizon.earlier(complete, zone.startOf(day).instant());
    boolean unsure =
        zone.name() == null && !zone.show(start).toLocalTime().equals(LocalTime.MIDNIGHT);
    Instant from = start.minus(timing.lookback()).minus(unsure ? CLOCK_CHANGE : Duration.ZERO);
    return zone.from(
        zone.show(redo ? Horizon.earlier(from, prior.readFrom(zone).orElse(from)) : from));
  }

  /** The moment before which every change has reached every shard. */
  private Instant settled(@Nullable Instant known) throws IOException {
    Instant settled = Instant.MAX;
    for (Server server : servers) {
      Horizon horizon = server.horizon();
      settled = Horizon.earlier(settled, horizon.settled());
      for (Shard shard : table.shards()) {
        if (!shard.database().equals(server.database()) || shard.checks().isEmpty()) {
          continue;
        }
        if (horizon.replica()) {
          settled =
              Horizon.earlier(
                  settled,
                  horizon.stalled() && known != null ? known : applied(shard, horizon, known));
        }
        // A server whose zone is behind goes on stamping rows into a day that has ended here.
        if (!table.zone().servers() && shard.checks().followsServersWallClock()) {
          LocalDateTime wallClock = server.zone().show(horizon.settled()).toLocalDateTime();
          settled = Horizon.earlier(settled, table.zone().at(wallClock).instant());
        }
      }
    }
    return settled;
  }

  // A replica reports no delay while it merely hears nothing. Only a row that it holds is proof.
  private Instant applied(Shard shard, Horizon horizon, @Nullable Instant known) {
    Zone zone = table.zone();
    Instant newest =
        shard
            .checks()
            .newest(shard.database(), shard.relation(), zone.from(zone.show(horizon.clock())));
    return known != null && known.isAfter(newest) ? known : newest;
  }
}
