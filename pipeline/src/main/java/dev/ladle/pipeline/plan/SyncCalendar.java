package dev.ladle.pipeline.plan;

import static java.util.stream.Collectors.joining;

import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.UsageException;
import dev.ladle.extractor.schema.Zone;
import dev.ladle.pipeline.feed.AskedPeriod;
import dev.ladle.pipeline.feed.Timing;
import dev.ladle.pipeline.source.LatestSnapshot;
import dev.ladle.tables.PeriodLayout;
import dev.ladle.tables.Table;
import dev.ladle.tables.TableState;
import dev.ladle.tables.manifest.SyncMode;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Decides which periods a run makes. */
public record SyncCalendar(
    SyncRequest request,
    SyncTarget target,
    @Nullable LatestSnapshot previous,
    Instant clock,
    Zone zone) {
  // A clock that is corrected may step back a little, which the lookback then covers.

  private static final Duration CLOCK_STEP = Duration.ofMinutes(1);

  public PeriodLayout layout() {
    PeriodLayout layout =
        target.layout(
            previous == null ? PeriodLayout.DEFAULT : previous.partition().layout(),
            request.timing().hourly());
    if (previous != null && !layout.equals(previous.partition().layout())) {
      throw new LadleException(
          "The latest snapshot is "
              + previous.location()
              + ", and one table cannot mix layouts. Leave out --partition-column, --dt-format and"
              + " --period, or start new directories.");
    }
    return layout;
  }

  private LocalDateTime now() {
    return LocalDateTime.ofInstant(clock, zone.id());
  }

  private SyncPeriod current() {
    return SyncPeriod.containing(now(), layout().isHourly());
  }

  /** Returns the period that is asked for. */
  public SyncPeriod last() {
    AskedPeriod asked = request.timing().last();
    return asked == null ? current().plus(-1) : asked.last(now(), layout().isHourly());
  }

  /**
   * Returns the periods in order, or none if the requested one is finished.
   *
   * @param lastIsFinished whether that one is there, if it lies before the latest
   * @param increments their table, if there is no snapshot
   */
  public List<SyncPeriod> periods(boolean lastIsFinished, @Nullable TableState increments) {
    Timing timing = request.timing();
    SyncPeriod last = last();
    if (last.isAfter(current())) {
      throw new LadleException(
          "%s %s is in the future: by the earlier of the database's clock and this host's it is %s."
              + " Give that day or an earlier one.",
          timing.first() == null ? "--dt" : "--to", last, current());
    }
    SyncPeriod first = timing.first() == null ? last : timing.first().first(now(), last.isHour());
    // A first load under a mistyped year would leave centuries to catch up.

    if (first.day().isBefore(LocalDate.EPOCH)) {
      throw new LadleException(
          "%s %s is before 1970. Check the year.",
          timing.first() == null ? "--dt" : "--from", first);
    }
    if (first.isAfter(last)) {
      throw new UsageException("--from %s is after %s. Give an earlier one.", first, last);
    }
    if (previous == null) {
      checkFirstRun(increments);
      return first.through(last);
    }
    if (!timing.full() || last.isBefore(previous.period())) {
      checkNotAhead(previous);
    }
    boolean redo = timing.force() || timing.full();
    if (timing.first() != null) {
      // The next run goes on from the newest partition, so a range must leave no gap before itself.

      return Collections.min(List.of(first, previous.period().plus(previous.isOpen() ? 0 : 1)))
          .through(last);
    }
    if (last.isBefore(previous.period())) {
      return !redo && lastIsFinished ? List.of() : past(last, previous, redo);
    }
    boolean again = previous.isOpen() || (redo && last.equals(previous.period()));
    return previous.period().plus(again ? 0 : 1).through(last);
  }

  private List<SyncPeriod> past(SyncPeriod period, LatestSnapshot latest, boolean redo) {
    if (request.mode() == SyncMode.APPEND) {
      return List.of(period);
    }
    throw new LadleException(
        "Cannot %s%s: the latest snapshot is of %s, and the database no longer holds the past. Give"
            + " that day or a later one, or make it from stored increments with ladle rebuild.",
        redo ? "redo " : "make ", period, latest.period());
  }

  /** No window would ever hold the changes that are stamped between the clock and the watermark. */
  private void checkNotAhead(LatestSnapshot latest) {
    Instant claimed = latest.claimedUntil(zone);
    if (claimed.isAfter(
        clock.plus(Collections.min(List.of(CLOCK_STEP, request.timing().lookback()))))) {
      throw new LadleException(
          "%s is taken to be complete up to %s, which is in the future: the earlier of the"
              + " database's clock and this host's says %s. If a clock is behind, correct it. If"
              + " both are right, move the partitions from %s on out of %s, and run again with"
              + " --full.",
          latest.location(),
          zone.show(claimed),
          zone.show(clock),
          current(),
          target.tables().stream().map(Table::toString).collect(joining(" and ")));
    }
  }

  private void checkFirstRun(@Nullable TableState increments) {
    if (increments != null && increments.isAppended()) {
      throw new LadleException(
          "%s is kept in the append mode. Add --mode append, or start new directories.",
          increments.table());
    }
    if (!request.timing().full() && increments != null && !increments.isEmpty()) {
      throw new LadleException(
          "%s has no snapshot, though %s has increments. Restore the latest snapshot or check"
              + " --snapshot-dir; to start again from the source, add --full.",
          target.snapshots(), increments.table());
    }
  }
}
