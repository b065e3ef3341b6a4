package dev.ladle.sync;

import dev.ladle.mysql.Horizon;
import dev.ladle.mysql.Zone;
import dev.ladle.table.SourceTable;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Works out each night's window, so that together they miss no change. */
record Windows(SourceTable table, List<Server> servers, SyncRequest.Timing timing) {
  // Without the zone's rules, the clocks may have gone back since a watermark was set.
  private static final Duration CLOCK_CHANGE = Duration.ofHours(1);

  private static final Duration USUAL_TRANSACTION = Duration.ofSeconds(1);

  /** {@code prior} is null if there is nothing to go on from. */
  List<Night> plan(List<LocalDate> days, @Nullable Prior prior, boolean reload) throws IOException {
    Zone zone = table.zone();
    Instant clock = Server.clock(servers);
    Instant complete = prior == null ? null : prior.completeUntil(zone);
    Settled settled =
        Settled.of(
            table,
            servers,
            complete,
            zone.startOf(days.get(days.size() - 1).plusDays(1)).instant());
    List<Night> nights = new ArrayList<>();
    for (LocalDate day : days) {
      Zone.Moment to = zone.startOf(day.plusDays(1));
      Zone.Moment from =
          prior == null || complete == null || table.first().checks().isEmpty()
              ? null
              : from(day, prior, complete);
      boolean last = nights.size() == days.size() - 1;
      complete = Horizon.earlier(to.instant(), settled.moment());
      boolean heldBack =
          complete.isBefore(Horizon.earlier(to.instant(), clock.minus(USUAL_TRANSACTION)));
      // A reload comes first, because that night's manifest records the new columns as read.
      nights.add(
          new Night(
              day,
              clock.isBefore(to.instant()),
              from,
              to,
              complete,
              heldBack && !table.first().checks().isEmpty() ? settled.heldBackBy() : null,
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
}
