package dev.ladle.pipeline.feed.log;

import dev.ladle.common.model.LogPosition;
import dev.ladle.common.model.LoggedTable;
import dev.ladle.extractor.log.ChangeLog;
import dev.ladle.extractor.source.Watermark;
import dev.ladle.pipeline.feed.Erasure;
import dev.ladle.pipeline.feed.PeriodPlan;
import dev.ladle.pipeline.source.Shard;
import dev.ladle.tables.manifest.LogState;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Decides, for one shard, which part of the log makes a period.
 *
 * @param unlogged why the table may have changed since the last run with no trace in the log
 */
record ShardLog(
    Shard shard,
    ChangeLog log,
    Duration lookback,
    @Nullable String unlogged,
    List<Erasure> erasures) {
  /** The changes to apply, or else why the table must be read again. */
  record Step(@Nullable LogRange changes, String reason) {
    static Step reload(String reason) {
      return new Step(null, reason);
    }
  }

  /** What was known of the log just before a load began. */
  record BeforeLoad(ChangeLog.Range range, ChangeLog.Cut wanted, ChangeLog.Cut now) {}

  /** {@code reloadAsked} says that the table's definition or the user's choices have changed. */
  Step next(LogState.Entry known, PeriodPlan period, boolean reloadAsked, boolean mayPostpone)
      throws IOException {
    ChangeLog.Range range = since(known.position());
    if (range == null) {
      return Step.reload(
          "the log after "
              + known.position().place()
              + " has been purged or reset, or the server cannot send all of it");
    }
    if (known.needsReload()) {
      return Step.reload("the last load ran beside a change that the log does not show");
    }
    ChangeLog.Cut cut = cut(range, period);
    LoggedTable now = log.describe(shard.relation());
    boolean ahead = known.position().at().isAfter(period.to().instant());
    if (ahead || cut.order() < range.start()) {
      cut = new ChangeLog.Cut(range.start(), known.position(), null);
    }
    if (unlogged != null && !ahead) {
      return Step.reload(unlogged);
    }
    ChangeLog.Gaps gaps = range.gaps(known.table(), range.start(), cut.order()).orElse(null);
    if (gaps != null) {
      return Step.reload(gaps.first().cause());
    }
    // An ALTER that came after the period is no reason to reload it: the period that holds the
    // ALTER will be.

    if ((reloadAsked || !now.equals(known.table()))
        && !(mayPostpone
            && canDecode(known.table(), now)
            && range.gaps(known.table(), cut.order(), range.end().order()).isPresent())) {
      return Step.reload("the table's definition or the choice of its columns has changed");
    }
    String notExact = ahead ? obstacleToRewind(period, now) : doubt(cut, period);
    if (ahead && notExact == null) {
      return Step.reload("the snapshot before holds a later state than this period's");
    }
    return new Step(
        new LogRange(shard, range, known.table(), range.start(), cut, cut.order(), notExact, false),
        "");
  }

  /** True unless the log shows that no row changed between a position and the period's end. */
  boolean mayHaveRows(LogState.Entry known, PeriodPlan period) throws IOException {
    ChangeLog.Range range = since(known.position());
    return range == null
        || range.hasRows(range.start(), Math.max(range.start(), cut(range, period).order()));
  }

  private ChangeLog.@Nullable Range since(LogPosition position) throws IOException {
    return log.since(position, shard.relation())
        .map(range -> ErasedRange.of(range, shard.id(), erasures))
        .orElse(null);
  }

  private ChangeLog.Range since(Instant moment) throws IOException {
    return ErasedRange.of(log.since(moment, shard.relation()), shard.id(), erasures);
  }

  private boolean canDecode(LoggedTable then, LoggedTable now) {
    return then.cascades().equals(now.cascades()) && log.holds(then, shard.key());
  }

  private static ChangeLog.Cut cut(ChangeLog.Range range, PeriodPlan period)
      throws IOException { // Another table may have read the log before this period ended.

    if (!period.open() && range.end().position().at().isBefore(period.to().instant())) {
      range.advance();
    }
    return range.cut(period.to().instant());
  }

  private static @Nullable String doubt(ChangeLog.Cut cut, PeriodPlan period) {
    return cut.doubt() != null
            || period.open()
            || !cut.position().at().isBefore(period.to().instant())
        ? cut.doubt()
        : "the log's own clock has not reached the period's end";
  }

  private @Nullable String obstacleToRewind(PeriodPlan period, LoggedTable definition)
      throws IOException {
    ChangeLog.Range range = since(period.to().instant());
    range.advance();
    return obstacleToRewind(range, range.cut(period.to().instant()), period, definition);
  }

  private @Nullable String obstacleToRewind(
      ChangeLog.Range range, ChangeLog.Cut wanted, PeriodPlan period, LoggedTable definition)
      throws IOException {
    return range
        .gaps(definition, wanted.order(), range.end().order())
        .map(gaps -> "after the period's end, " + gaps.last().cause())
        .orElse(
            range.completeFrom().isAfter(period.to().instant())
                ? "the log does not reach back to the period's end"
                : period.open() ? null : unlogged);
  }

  BeforeLoad beforeLoad(PeriodPlan period, Instant clock) throws IOException {
    ChangeLog.Range range = since(Watermark.earlier(period.to().instant(), clock.minus(lookback)));
    range.advance();
    return new BeforeLoad(range, range.cut(period.to().instant()), range.end());
  }

  /**
   * A load sees each row at some moment while it runs. Taking back every change since the period's
   * end leaves the table as it was then. Where that cannot be done, the snapshot stands at the
   * load's start.
   */
  LogRange afterLoad(BeforeLoad before, PeriodPlan period) throws IOException {
    LoggedTable definition = log.describe(shard.relation());
    ChangeLog.Range range = before.range;
    range.advance();
    long end = range.end().order();
    String obstacle = obstacleToRewind(range, before.wanted, period, definition);
    ChangeLog.Cut cut = obstacle == null ? before.wanted : before.now;
    boolean unsure = obstacle != null && range.gaps(definition, cut.order(), end).isPresent();
    // A transaction is logged before any query sees it, so the last ones before the load are
    // applied again.

    long recent =
        Math.min(cut.order(), range.cut(before.now.position().at().minus(lookback)).order());
    long from =
        range
            .gaps(definition, recent, cut.order())
            .map(gaps -> gaps.last().order() + 1)
            .orElse(recent);
    return new LogRange(
        shard,
        range,
        definition,
        from,
        cut,
        unsure ? cut.order() : end,
        obstacle != null ? obstacle : doubt(cut, period),
        unsure);
  }
}
