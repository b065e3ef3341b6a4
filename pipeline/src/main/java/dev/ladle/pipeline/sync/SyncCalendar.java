package dev.ladle.pipeline.sync;

import static java.util.Objects.requireNonNullElse;

import dev.ladle.common.run.LadleException;
import dev.ladle.common.table.DayPartition;
import dev.ladle.extractor.schema.Zone;
import dev.ladle.pipeline.changes.Timing;
import dev.ladle.pipeline.source.LatestSnapshot;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Decides which days a run makes. */
final class SyncCalendar {
  // A clock that is corrected may step back a little, which the lookback then covers.
  private static final Duration CLOCK_STEP = Duration.ofMinutes(1);

  private SyncCalendar() {}

  /** Returns the day that is asked for. */
  static LocalDate lastDay(SyncRequest request, Instant clock, Zone zone) {
    return requireNonNullElse(
        request.timing().day(), LocalDate.ofInstant(clock, zone.id()).minusDays(1));
  }

  /** Returns the days in order, or none if the requested day is finished. */
  static List<LocalDate> days(
      SyncRequest request,
      SyncTarget target,
      @Nullable LatestSnapshot previous,
      Instant clock,
      Zone zone)
      throws IOException {
    Timing timing = request.timing();
    LocalDate today = LocalDate.ofInstant(clock, zone.id());
    LocalDate day = lastDay(request, clock, zone);
    if (day.isAfter(today)) {
      throw new LadleException(
          "--dt %s is in the future: by the earlier of MySQL's clock and this host's it is %s. Give"
              + " that day or an earlier one.",
          day, today);
    }
    // A first load under a mistyped year would leave centuries to catch up.
    if (day.isBefore(LocalDate.EPOCH)) {
      throw new LadleException("--dt " + day + " is before 1970. Check the year.");
    }
    if (previous == null) {
      checkFirstRun(request, target);
      return List.of(day);
    }
    if (!timing.full() || day.isBefore(previous.day())) {
      checkNotAhead(request, target, previous, clock, zone);
    }
    boolean redo = timing.force() || timing.full();
    if (day.isBefore(previous.day())) {
      DayPartition made = target.snapshots().days().get(day);
      if (redo || made == null || !previous.table().isFinished(made)) {
        throw new LadleException(
            "Cannot %s%s: the latest snapshot is of %s, and MySQL no longer holds the past. Give"
                + " that day or a later one.",
            redo ? "redo " : "make ", day, previous.day());
      }
      return List.of();
    }
    boolean again = previous.isOpen() || (redo && day.equals(previous.day()));
    return previous.day().plusDays(again ? 0 : 1).datesUntil(day.plusDays(1)).toList();
  }

  /** No window would ever hold the changes that are stamped between the clock and the watermark. */
  private static void checkNotAhead(
      SyncRequest request, SyncTarget target, LatestSnapshot previous, Instant clock, Zone zone) {
    Instant claimed = previous.claimedUntil(zone);
    if (claimed.isAfter(
        clock.plus(Collections.min(List.of(CLOCK_STEP, request.timing().lookback()))))) {
      throw new LadleException(
          "%s is taken to be complete up to %s, which is in the future: the earlier of MySQL's"
              + " clock and this host's says %s. If a clock is behind, correct it. If both are"
              + " right, move the partitions from %s on out of %s and %s, and run again with"
              + " --full.",
          previous.location(),
          zone.show(claimed),
          zone.show(clock),
          LocalDate.ofInstant(clock, zone.id()),
          target.snapshots(),
          target.increments());
    }
  }

  private static void checkFirstRun(SyncRequest request, SyncTarget target) throws IOException {
    if (!request.timing().full() && target.increments().latest().isPresent()) {
      throw new LadleException(
          "%s has no snapshot, though %s has increments. Restore the latest snapshot or check"
              + " --snapshot-dir; to start again from MySQL, add --full.",
          target.snapshots(), target.increments());
    }
  }
}
