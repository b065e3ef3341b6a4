package dev.ladle.pipeline.feed.log;

import dev.ladle.common.model.MergeRules;
import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.model.WhenMissing;
import dev.ladle.common.run.UsageException;
import dev.ladle.extractor.log.ReloadNeededException;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.source.ReadPlan;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.FileLayout;
import dev.ladle.formats.dataset.MergeBase;
import dev.ladle.merger.diff.MissingKeys;
import dev.ladle.merger.merge.MergeInput;
import dev.ladle.pipeline.feed.ChangeFeed;
import dev.ladle.pipeline.feed.ChangeSet;
import dev.ladle.pipeline.feed.PeriodPlan;
import dev.ladle.pipeline.feed.TableReader;
import dev.ladle.pipeline.feed.removals.Removals;
import dev.ladle.pipeline.source.LatestSnapshot;
import dev.ladle.pipeline.source.Shard;
import dev.ladle.pipeline.source.SourceTable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Takes a merge's changes from the source's log, cut by commit time. Where the log does not show a
 * change, it reads the table again.
 */
final class LogChanges implements ChangeFeed {
  private final Request request;
  private final SourceTable table;
  private final LogReading log;
  private final LogProgress progress;

  LogChanges(Request request, LogReading log) {
    this.request = request;
    this.table = request.table();
    this.log = log;
    this.progress = log.progress();
  }

  @Override
  public List<PeriodPlan> plan(
      List<SyncPeriod> days, @Nullable LatestSnapshot previous, boolean reload) throws IOException {
    List<PeriodPlan> periods = log.plan(days, previous, false, reload);
    for (Shard shard : table.shards()) {
      if (!shard.relation().isUnique(Relation.names(shard.key()))) {
        throw new UsageException(
            "The log is followed by each row's key, and no unique index on NOT NULL columns backs"
                + " --merge-key %s. Add one, or use a --check-column.",
            String.join(",", Relation.names(shard.key())));
      }
    }
    return periods;
  }

  @Override
  public void warn(List<PeriodPlan> periods) {
    log.warn(periods);
  }

  @Override
  public List<ReadPlan> explain(PeriodPlan period, FileLayout layout) throws IOException {
    return log.explain(period, layout);
  }

  @Override
  public Changes read(PeriodPlan period, Output snapshot, @Nullable Onto onto) throws IOException {
    return onto == null
        ? Changes.of(period, load(period, List.of(snapshot)).get(0))
        : readSince(onto.rows(), period, onto.increment(), snapshot);
  }

  @Override
  public List<Dataset> laterKeys(MergeBase rows, Output working) throws IOException {
    // The night that applies those rows checks them, and warns of them.
    LoggedRows later =
        LoggedRows.of(
            log.rest(),
            table.withMaxLengths(Map.of()).inLayout(working.layout()),
            new OldRows(rows, false, request.deletes() == WhenMissing.KEEP),
            false,
            request.silent(),
            new Output(working.layout(), working.write().aside()));
    return List.of(later.rows(), later.absent());
  }

  @Override
  public void committed() throws IOException {
    log.committed();
  }

  /** Returns the whole table as it was at the period's end, in each layout. */
  private List<ChangeSet> load(PeriodPlan period, List<Output> outputs) throws IOException {
    List<ChangeSet> loads = new ArrayList<>();
    List<Dataset> corrected =
        log.load(
            period,
            outputs.get(0).write(),
            planned -> {
              for (Output output : outputs) {
                loads.add(
                    new TableReader(request, output.layout())
                        .read(planned, Shard::selection, output.write().scratch("read")));
              }
              return ranges -> {
                List<Dataset> rows = new ArrayList<>();
                for (Output output : outputs) {
                  Dataset loaded = loads.get(rows.size()).data();
                  rows.add(
                      LoggedRows.of(
                              ranges,
                              table.inLayout(output.layout()),
                              new OldRows(new MergeBase(loaded, MergeRules.PLAIN), true, false),
                              false,
                              request,
                              output)
                          .applyTo(loaded, table.key(), output.write(), request.context()));
                }
                return rows;
              };
            });
    return IntStream.range(0, loads.size())
        .mapToObj(i -> progress.changeSet(corrected.get(i), loads.get(i).invalidDates(), period))
        .toList();
  }

  private Changes readSince(
      MergeBase previous, PeriodPlan period, Output increment, Output snapshot) throws IOException {
    period.shards().dropped().stream().findFirst().ifPresent(progress::noteDropped);
    List<MergeInput> gone = new ArrayList<>();
    long ofDroppedShards = Removals.ofDroppedShards(request, previous, period, snapshot, gone);
    List<Output> outputs =
        table.readsAlike(increment.layout(), snapshot.layout())
            ? List.of(increment)
            : List.of(increment, snapshot);
    if (!period.wholeTable()) {
      try {
        List<LoggedRows> logged = logged(period, previous, outputs, gone);
        LoggedRows last = logged.get(logged.size() - 1);
        return new Changes(
            period,
            logged.get(0).rows(),
            withRemovals(
                progress.changeSet(last.rows(), last.losses().allInvalidDates(), period),
                gone,
                ofDroppedShards,
                previous,
                snapshot),
            List.of());
      } catch (ReloadNeededException e) {
        log.announce(e, period);
      }
    }
    List<String> unfilled = progress.unfilled();
    if (request.deletes() != WhenMissing.DELETE
        && !period.wholeTable()
        && log.mayHaveRows(period)) {
      progress.noteSkipped(period.when());
    }
    List<ChangeSet> all = load(period, outputs);
    return new Changes(
        period.withoutWindow(),
        all.get(0).data(),
        withRemovals(all.get(all.size() - 1), gone, ofDroppedShards, previous, snapshot),
        unfilled);
  }

  /**
   * Returns the period's changes in each layout, and adds the keys that it removes to {@code gone}.
   */
  private List<LoggedRows> logged(
      PeriodPlan period, MergeBase previous, List<Output> outputs, List<MergeInput> gone)
      throws IOException {
    List<LogRange> ranges = log.next(period);
    boolean emptied = ranges.get(0).course().emptied();
    OldRows old =
        new OldRows(
            emptied ? previous.withData(previous.data().only(List.of())) : previous,
            false,
            request.deletes() == WhenMissing.KEEP);
    List<LoggedRows> logged = new ArrayList<>();
    for (Output output : outputs) {
      logged.add(
          LoggedRows.of(
              ranges,
              table.inLayout(output.layout()),
              old,
              request.deletes() != WhenMissing.DELETE,
              request,
              output));
    }
    log.reach(ranges, period);
    LoggedRows last = logged.get(logged.size() - 1);
    if (request.deletes() != WhenMissing.KEEP) {
      gone.add(
          new MergeInput(
              emptied
                  ? MissingKeys.of(
                      previous,
                      last.rows(),
                      table.key(),
                      outputs.get(outputs.size() - 1).write().aside(),
                      request.context())
                  : last.absent(),
              MergeInput.Role.ofKeys(request.deletes())));
    }
    return logged;
  }

  /** Under {@code --deletes drop}, the log itself removes a key's old spelling. */
  private ChangeSet withRemovals(
      ChangeSet rows,
      List<MergeInput> gone,
      long ofDroppedShards,
      MergeBase previous,
      Output snapshot)
      throws IOException {
    return rows.withRemovals(
        gone,
        request.deletes() == WhenMissing.DELETE
            ? rows.data().only(List.of())
            : Removals.respelled(request, previous, rows.data(), null, snapshot),
        ofDroppedShards);
  }
}
