package dev.ladle.pipeline.feed.window;

import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.model.WhenMissing;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Words;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.Selection;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.source.ReadPlan;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.FileLayout;
import dev.ladle.formats.dataset.MergeBase;
import dev.ladle.merger.merge.MergeInput;
import dev.ladle.pipeline.feed.ChangeFeed;
import dev.ladle.pipeline.feed.ChangeSet;
import dev.ladle.pipeline.feed.PeriodPlan;
import dev.ladle.pipeline.feed.Position;
import dev.ladle.pipeline.feed.TableReader;
import dev.ladle.pipeline.feed.ZoneGuard;
import dev.ladle.pipeline.feed.removals.Removals;
import dev.ladle.pipeline.source.LatestSnapshot;
import dev.ladle.pipeline.source.Shard;
import dev.ladle.pipeline.source.SourceTable;
import dev.ladle.pipeline.verify.ReturnedKeys;
import dev.ladle.pipeline.verify.Verifier;
import dev.ladle.tables.manifest.Provenance;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Finds changed rows by a window on the check columns, and deleted rows by comparing keys. */
public final class WindowChanges implements ChangeFeed {
  private final Request request;
  private final SourceTable table;

  public WindowChanges(Request request) {
    this.request = request;
    this.table = request.table();
  }

  @Override
  public List<PeriodPlan> plan(
      List<SyncPeriod> days, @Nullable LatestSnapshot previous, boolean reload) throws IOException {
    // The log cuts by commit time, so a row that it left for later can have any earlier stamp.
    boolean afterLog = previous != null && previous.log() != null;
    if (previous != null) {
      checkKeyIsUnique();
    }
    return new WindowPlanner(
            table, request.servers(), request.timing(), request.context().reporter())
        .plan(days, previous, reload || afterLog);
  }

  @Override
  public void warn(List<PeriodPlan> periods) throws IOException {
    SourceWarnings.report(request, periods.get(periods.size() - 1));
  }

  @Override
  public List<ReadPlan> explain(PeriodPlan period, FileLayout layout) throws IOException {
    return new TableReader(request, layout)
        .explain(
            shard -> period.wholeTable() ? shard.selection() : changed(period, shard, Sql.FALSE));
  }

  @Override
  public Optional<SyncPeriod> unfinishedLoad(FileLayout layout) throws IOException {
    return new TableReader(request, layout).unfinishedLoad();
  }

  @Override
  public Changes read(PeriodPlan period, Output snapshot, @Nullable Onto onto) throws IOException {
    if (onto == null) {
      return Changes.of(period, positioned(readAll(period, snapshot), period));
    }
    NewColumns columns = new NewColumns(request, onto);
    if (!onto.toFill().isEmpty() && !period.wholeTable() && !columns.canBeRead(snapshot.layout())) {
      return read(period.readingWholeTable(), snapshot, onto);
    }
    MergeBase previous = onto.rows();
    List<MergeInput> gone = new ArrayList<>();
    // Keys are compared before the read, so that a row which returns in between is not removed.
    ReturnedKeys returned = compareKeys(previous, period, snapshot, gone);
    long ofDroppedShards = Removals.ofDroppedShards(request, previous, period, snapshot, gone);
    PeriodPlan done = returned.needWholeTable() ? period.readingWholeTable() : period;
    Function<Shard, Selection> rows =
        shard -> done.wholeTable() ? shard.selection() : changed(period, shard, returned.in(shard));
    boolean alike = table.readsAlike(snapshot.layout(), onto.increment().layout());
    ChangeSet forSnapshot;
    Dataset forIncrement;
    if (done.wholeTable() && period.from() != null) {
      // A reload can be resumed, so its files lie beside the snapshots.
      forSnapshot = readAll(period, snapshot);
      forIncrement =
          alike
              ? forSnapshot.data().copyTo(onto.increment().write().scratch("read"))
              : read(period, rows, onto.increment()).data();
    } else {
      Dataset filled = onto.toFill().isEmpty() || done.wholeTable() ? null : columns.read(period);
      ChangeSet first = read(period, rows, onto.increment());
      if (filled != null) {
        first = first.withData(columns.under(filled, first.data()));
      }
      forIncrement = first.data();
      forSnapshot = alike ? first : read(period, rows, snapshot);
    }
    Dataset respelled =
        Removals.respelled(request, previous, forSnapshot.data(), windowStart(period), snapshot);
    return new Changes(
        done,
        forIncrement,
        positioned(forSnapshot.withRemovals(gone, respelled, ofDroppedShards), period),
        List.of());
  }

  private ChangeSet readAll(PeriodPlan period, Output snapshot) throws IOException {
    return new TableReader(request, snapshot.layout())
        .readAll(period, snapshot.write().scratch("read"));
  }

  /**
   * Nothing is known of the stamps at the time when a resumed load began, and no count equals -1.
   */
  private ChangeSet positioned(ChangeSet rows, PeriodPlan period) {
    Instant until = rows.position().completeUntil();
    Duration lag = new ZoneGuard(table, Duration.ZERO).greatestLag(until);
    return rows.at(
        new Position.Stamp(
            until,
            until.equals(period.completeUntil()) || lag.isZero()
                ? period.newest()
                : new Provenance.NewestStamps(table.zone().show(until.minus(lag)), -1)));
  }

  private ChangeSet read(PeriodPlan period, Function<Shard, Selection> rows, Output output)
      throws IOException {
    return new TableReader(request, output.layout())
        .read(period, rows, output.write().scratch("read"));
  }

  /**
   * Selects the rows of the window, the rows with no stamp or one in the far future, and those that
   * meet {@code also}.
   */
  private static Selection changed(PeriodPlan period, Shard shard, Sql also) {

    // A new shard has no earlier window, so it alone is read from its first row.

    Sql window =
        shard
            .stamps()
            .between(
                period.shards().added().contains(shard.id()) ? null : period.from(), period.to())
            .or(shard.stamps().unstamped())
            .or(shard.stampedAhead(SourceWarnings.FAR_AHEAD));
    return shard.selection().and(also.equals(Sql.FALSE) ? window : window.or(also));
  }

  /**
   * Adds the deleted keys to {@code gone}, and returns the keys that are back with an old stamp.
   * The source does not say when either happened, so a catch-up puts all of them on its last day.
   */
  private ReturnedKeys compareKeys(
      MergeBase previous, PeriodPlan period, Output snapshot, List<MergeInput> gone)
      throws IOException {
    OffsetDateTime start = windowStart(period);
    if (request.deletes() == WhenMissing.KEEP
        || period.wholeTable()
        || start == null
        || !period.last()) {
      return ReturnedKeys.NONE;
    }
    Verifier.KeyChanges keys =
        Removals.verifier(request, table.without(period.shards().added()), snapshot)
            .keyChanges(previous, start, snapshot.write().scratch("vanished"));
    gone.add(new MergeInput(keys.vanished(), MergeInput.Role.ofKeys(request.deletes())));
    if (keys.returned().count() > 0) {
      request
          .context()
          .reporter()
          .notice(
              "Reading "
                  + Words.count(keys.returned().count(), "row")
                  + " that "
                  + table.product()
                  + " has with an old stamp and the snapshot lacks or marks as gone.");
    }
    return keys.returned();
  }

  private @Nullable OffsetDateTime windowStart(PeriodPlan period) {
    return period.from() == null ? null : table.zone().show(period.from().instant());
  }

  /**
   * A window may hold just one of two rows with the same key, which would then overwrite the other.
   */
  private void checkKeyIsUnique() {
    for (Shard shard : table.shards()) {
      List<String> key = Relation.names(shard.key());
      // The files tell apart spellings that the source would count as one.
      if (!shard.checks().isEmpty()
          && !shard.relation().isUnique(key)
          && shard.key().stream().allMatch(column -> column.collation().isEmpty())
          && shard.database().metadata().exists(shard.selection().repeats(shard.key()))) {
        throw new LadleException(
            "Several rows of %s share a key (%s). Correct them, or add columns to --merge-key.",
            shard.relation().name(), String.join(", ", key));
      }
    }
  }
}
