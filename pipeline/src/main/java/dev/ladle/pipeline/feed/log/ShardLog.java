package dev.ladle.pipeline.feed.log;

import static java.util.Objects.requireNonNullElse;

import dev.ladle.common.model.LogPosition;
import dev.ladle.common.model.LoggedTable;
import dev.ladle.extractor.log.ChangeLog;
import dev.ladle.extractor.log.ReloadNeededException;
import dev.ladle.extractor.source.Watermark;
import dev.ladle.pipeline.feed.Erasure;
import dev.ladle.pipeline.feed.PeriodPlan;
import dev.ladle.pipeline.logged.Course;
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
 * @param links null if cascades are not followed
 */
record ShardLog(
    Shard shard,
    ChangeLog log,
    Duration lookback,
    Course.Losses losses,
    @Nullable String unlogged,
    List<Erasure> erasures,
    @Nullable Links links) {
  private static final String CANNOT_UNDO =
      "the table was read after the period's end, and this log cannot take a change back";

  /**
   * What was known of the log just before a load began. The load sees all that was logged before
   * {@code seen}.
   */
  record BeforeLoad(
      ChangeLog.Range range,
      ChangeLog.Cut wanted,
      ChangeLog.Cut now,
      long seen,
      LoggedTable definition) {}

  /**
   * @param key the source's names of the key's columns at the position
   * @param planned the changes of columns that the stored rows have followed, and the columns that
   *     the period must end with
   * @param reloadAsked whether the table's definition or the user's choices have changed in some
   *     other way
   * @throws ReloadNeededException if the table must be read again
   */
  LogRange next(
      LogState.Entry known,
      List<String> key,
      PeriodPlan period,
      @Nullable Course planned,
      boolean reloadAsked)
      throws IOException {
    ChangeLog.Range range = since(known.position());
    if (range == null) {
      throw new ReloadNeededException(
          log.slot()
              .map(
                  slot ->
                      "the replication slot "
                          + slot.name()
                          + " was lost, dropped or advanced by something else")
              .orElse(
                  "the log after "
                      + known.position().place()
                      + " has been purged or reset, or the server cannot send all of it"));
    }
    if (known.needsReload()) {
      throw new ReloadNeededException(
          "the last load ran beside a change that the log does not show");
    }
    ChangeLog.Cut cut = cut(range, known, period.to().instant());
    boolean ahead = known.position().at().isAfter(period.to().instant());
    if (unlogged != null && !ahead) {
      throw new ReloadNeededException(unlogged);
    }
    Ancestry ancestry = ancestry(range, known, cut);
    Course course = courseWithoutGap(range, known, key, cut, ancestry);
    LoggedTable now = log.describe(shard.relation());
    Course expected = planned != null ? planned : Course.unchanged(now, 0, 0);
    if (reloadAsked
        || !log.isAlike(course.last(), expected.last())
        || !course.touched().equals(expected.touched())
        || !course.origins().equals(expected.origins())
        || !course.fills().equals(expected.fills())) {
      throw new ReloadNeededException(
          "the table's definition or the choice of its columns has changed");
    }
    String notExact = ahead ? obstacleToRewind(period, now) : doubt(cut, period);
    if (ahead && notExact == null) {
      throw new ReloadNeededException("the snapshot before holds a later state than this period's");
    }
    LoggedTable then = course.last().withAncestors(ancestry == null ? null : ancestry.last());
    return new LogRange(
        shard,
        range,
        course,
        cut,
        holdsSince(now, then, range, cut) ? now : then,
        cut.order(),
        notExact,
        false,
        ancestry);
  }

  private @Nullable Ancestry ancestry(
      ChangeLog.Range range, LogState.Entry known, ChangeLog.Cut cut) throws IOException {
    return links == null || !links.areAt(known)
        ? null
        : Ancestry.of(links, range, known.table(), range.start(), cut.order());
  }

  private Course courseWithoutGap(
      ChangeLog.Range range,
      LogState.Entry known,
      List<String> key,
      ChangeLog.Cut cut,
      @Nullable Ancestry ancestry)
      throws IOException {
    Course course =
        Course.of(
            range,
            known.table(),
            key,
            range.start(),
            cut.order(),
            losses,
            ancestry == null && losses != Course.Losses.ARE_IGNORED);
    if (course.gap() != null) {
      throw new ReloadNeededException(course.gap().cause());
    }
    return course;
  }

  /**
   * Returns all of the log after a position, or throws unless the table's columns stay as they are
   * in it.
   */
  LogRange rest(LogState.Entry known, List<String> key) throws IOException {
    ChangeLog.Range range = known.needsReload() ? null : since(known.position());
    if (range == null) {
      throw new ReloadNeededException("the log cannot be followed");
    }
    range.advance();
    ChangeLog.Cut end = range.end();
    Ancestry ancestry = ancestry(range, known, end);
    Course course = courseWithoutGap(range, known, key, end, ancestry);
    if (course.emptied() || !course.touched().isEmpty()) {
      throw new ReloadNeededException(
          "the table has been " + (course.emptied() ? "emptied" : "altered"));
    }
    return new LogRange(
        shard, range, course, end, course.last(), end.order(), null, false, ancestry);
  }

  /** The catalog knows more than the log can show, so it is taken wherever no DDL lies between. */
  private boolean holdsSince(
      LoggedTable now, LoggedTable then, ChangeLog.Range range, ChangeLog.Cut cut)
      throws IOException {
    // A log without DDL follows the catalog by itself.
    if (!log.canUndo()
        || now.equals(then)
        || !log.isAlike(now, then)
        || !isUnaltered(range, now, cut.order())) {
      return false;
    }
    for (LoggedTable.Ancestor ancestor :
        requireNonNullElse(now.ancestors(), List.<LoggedTable.Ancestor>of())) {
      if (!isUnaltered(range.of(ancestor), ancestor.definition(), cut.order())) {
        return false;
      }
    }
    return true;
  }

  private static boolean isUnaltered(ChangeLog.Range range, LoggedTable definition, long since)
      throws IOException {
    range.advance();
    long end = range.end().order();
    return range.alterations(definition, since, end).isEmpty()
        && range.gaps(definition.withoutCascades(), since, end).isEmpty();
  }

  /** True if the catalog shows a change since the position, and the log holds no cause for it. */
  boolean wasAlteredUnseen(LogState.Entry known, boolean replaced) throws IOException {
    if (!log.canUndo()
        || (!replaced && log.isAlike(known.table(), log.describe(shard.relation())))) {
      return false;
    }
    ChangeLog.Range range = since(known.position());
    return range != null && isUnaltered(range, known.table(), range.start());
  }

  /** True unless the log shows that no row changed between a position and the period's end. */
  boolean mayHaveRows(LogState.Entry known, PeriodPlan period) throws IOException {
    ChangeLog.Range range = since(known.position());
    return range == null
        || range.hasRows(range.start(), cut(range, known, period.to().instant()).order());
  }

  ChangeLog.@Nullable Range since(LogPosition position) throws IOException {
    return log.since(position, shard.relation())
        .map(range -> ErasedRange.of(range, shard.id(), erasures))
        .orElse(null);
  }

  private ChangeLog.Range since(Instant moment) throws IOException {
    return ErasedRange.of(log.since(moment, shard.relation()), shard.id(), erasures);
  }

  /** Returns the place of a moment, or the position if that lies later. */
  ChangeLog.Cut cut(ChangeLog.Range range, LogState.Entry known, Instant moment)
      throws IOException {
    // Another table may have read the log before this period ended.
    if (range.end().position().at().isBefore(moment)
        && !shard.database().watermarks().clock().isBefore(moment)) {
      range.advance();
    }
    ChangeLog.Cut cut = range.cut(moment);
    return known.position().at().isAfter(moment) || cut.order() < range.start()
        ? new ChangeLog.Cut(range.start(), known.position(), null)
        : cut;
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
    if (!log.canUndo()) {
      return CANNOT_UNDO;
    }
    ChangeLog.Range range = since(period.to().instant());
    range.advance();
    return obstacleToRewind(range, range.cut(period.to().instant()), period, definition);
  }

  private @Nullable String obstacleToRewind(
      ChangeLog.Range range, ChangeLog.Cut wanted, PeriodPlan period, LoggedTable definition)
      throws IOException {
    if (!log.canUndo()) {
      return range.end().position().at().isBefore(period.to().instant()) ? null : CANNOT_UNDO;
    }
    return range
        .gaps(definition, wanted.order(), range.end().order())
        .map(gaps -> "after the period's end, " + gaps.last().cause())
        .orElse(
            range.completeFrom().isAfter(period.to().instant())
                ? "the log does not reach back to the period's end"
                : period.open() ? null : unlogged);
  }

  BeforeLoad beforeLoad(PeriodPlan period, Instant clock) throws IOException {
    log.prepare(shard.relation());
    ChangeLog.Range range = since(Watermark.earlier(period.to().instant(), clock.minus(lookback)));
    range.advance();
    ChangeLog.Cut now = range.end();
    // A transaction is logged before any query sees it, so the last ones before the load are
    // applied again.
    return new BeforeLoad(
        range,
        range.cut(period.to().instant()),
        now,
        log.awaitWriters(shard.relation())
            ? now.order()
            : range.cut(now.position().at().minus(lookback)).order(),
        log.describe(shard.relation()));
  }

  /**
   * A load sees each row at some moment while it runs. Taking back every change since the period's
   * end leaves the table as it was then. Where that cannot be done, the snapshot stands at the
   * load's start, or else at its end with every change applied.
   *
   * @param mayApply false if applying them has failed
   */
  LogRange afterLoad(BeforeLoad before, PeriodPlan period, boolean mayApply) throws IOException {
    // A log without DDL shows a change during the load only by how the catalog differs from what it
    // was.
    LoggedTable described = log.canUndo() ? log.describe(shard.relation()) : before.definition;
    LoggedTable definition =
        losses == Course.Losses.ARE_IGNORED ? described.withoutCascades() : described;
    ChangeLog.Range range = before.range;
    range.advance();
    ChangeLog.Cut end = range.end();
    String obstacle = obstacleToRewind(range, before.wanted, period, definition);
    ChangeLog.Cut cut = obstacle == null && log.canUndo() ? before.wanted : before.now;
    boolean unsure =
        !log.canUndo()
            || (obstacle != null && range.gaps(definition, cut.order(), end.order()).isPresent());
    long recent = Math.min(cut.order(), before.seen);
    long from =
        recent == cut.order()
            ? recent
            : range
                .gaps(definition, recent, cut.order())
                .map(gaps -> gaps.last().order() + 1)
                .orElse(recent);
    Ancestry ancestry =
        links == null
            ? null
            : Ancestry.of(links, range, definition, from, unsure ? end.order() : cut.order());
    if (unsure
        && mayApply
        && range
            .gaps(ancestry == null ? definition : definition.withoutCascades(), from, end.order())
            .isEmpty()) {
      return new LogRange(
          shard,
          range,
          Course.unchanged(definition, from, end.order()),
          end,
          described,
          end.order(),
          obstacle,
          false,
          ancestry);
    }
    return new LogRange(
        shard,
        range,
        Course.unchanged(definition, from, cut.order()),
        cut,
        described,
        unsure ? cut.order() : end.order(),
        obstacle != null
            ? obstacle
            : unsure
                ? "the table changed during its load in a way that the log does not show"
                : doubt(cut, period),
        unsure,
        unsure ? null : ancestry);
  }
}
