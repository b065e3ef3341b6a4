package dev.ladle.sync;

import static java.util.Objects.requireNonNullElse;

import dev.ladle.mysql.Zone;
import dev.ladle.run.LadleException;
import dev.ladle.table.DayTable;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Decides which days a run makes. */
final class Calendar {
  // A clock that is corrected may step back a little, which the lookback then covers.
  private static final Duration CLOCK_STEP = Duration.ofMinutes(1);

  private Calendar() {}

  /** The day that is asked for. */
  static LocalDate lastDay(SyncRequest request, Instant clock, Zone zone) {
    return requireNonNullElse(
        request.timing().day(), LocalDate.ofInstant(clock, zone.id()).minusDays(1));
  }

  /** In order, and empty if the day that is asked for is finished. */
  static List<LocalDate> days(SyncRequest request, @Nullable Prior prior, Instant clock, Zone zone)
      throws IOException {
    SyncRequest.Timing timing = request.timing();
    LocalDate today = LocalDate.ofInstant(clock, zone.id());
    LocalDate day = lastDay(request, clock, zone);
    if (day.isAfter(today)) {
      throw new LadleException(
          "--dt "
              + day
              + " is in the future: by the earlier of MySQL's clock and this host's it is "
              + today
              + ". Give that day or an earlier one.");
    }
    // A first load under a mistyped year would leave centuries to catch up.
    if (day.isBefore(LocalDate.EPOCH)) {
      throw new LadleException("--dt " + day + " is before 1970. Check the year.");
    }
    if (prior == null) {
      checkFirstRun(request);
      return List.of(day);
    }
    if (!timing.full() || day.isBefore(prior.day())) {
      checkNotAhead(request, prior, clock, zone);
    }
    boolean redo = timing.force() || timing.full();
    if (day.isBefore(prior.day())) {
      DayTable.Partition made = request.target().snapshots().partitions().get(day);
      if (redo || made == null || !DayTable.holdsData(made.location())) {
        throw new LadleException(
            "Cannot "
                + (redo ? "redo " : "make ")
                + day
                + ": the latest snapshot is of "
                + prior.day()
                + ", and MySQL no longer holds the past. Give that day or a later one.");
      }
      return List.of();
    }
    boolean again = prior.isOpen() || (redo && day.equals(prior.day()));
    return prior.day().plusDays(again ? 0 : 1).datesUntil(day.plusDays(1)).toList();
  }

  /** No window would ever hold the changes that are stamped between the clock and the watermark. */
  private static void checkNotAhead(SyncRequest request, Prior prior, Instant clock, Zone zone) {
    Instant claimed = prior.claimedUntil(zone);
    if (claimed.isAfter(
        clock.plus(Collections.min(List.of(CLOCK_STEP, request.timing().lookback()))))) {
      throw new LadleException(
          prior.location()
              + " is taken to be complete up to "
              + zone.show(claimed)
              + ", which is in the future: the earlier of MySQL's clock and this host's says "
              + zone.show(clock)
              + ". If a clock is behind, correct it. If both are right, move the partitions from "
              + LocalDate.ofInstant(clock, zone.id())
              + " on out of "
              + request.target().snapshots()
              + " and "
              + request.target().increments()
              + ", and run again with --full.");
    }
  }

  private static void checkFirstRun(SyncRequest request) throws IOException {
    SyncRequest.Target target = request.target();
    if (!request.timing().full() && Prior.find(target.increments()) != null) {
      throw new LadleException(
          target.snapshots()
              + " has no snapshot, though "
              + target.increments()
              + " has increments. Restore the latest snapshot or check --snapshot-dir; to start"
              + " again from MySQL, add --full.");
    }
  }
}
