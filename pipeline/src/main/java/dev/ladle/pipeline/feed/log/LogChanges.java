package dev.ladle.pipeline.feed.log;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.model.MergeRules;
import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.model.TableVersion;
import dev.ladle.common.model.WhenMissing;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Warning;
import dev.ladle.common.run.Words;
import dev.ladle.extractor.log.ChangeLog;
import dev.ladle.extractor.log.LogCache;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.source.ReadPlan;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.FileLayout;
import dev.ladle.formats.dataset.MergeBase;
import dev.ladle.formats.dataset.PartNames;
import dev.ladle.merger.merge.MergeInput;
import dev.ladle.merger.merge.MergeSpec;
import dev.ladle.merger.merge.Merger;
import dev.ladle.pipeline.feed.ChangeFeed;
import dev.ladle.pipeline.feed.ChangeSet;
import dev.ladle.pipeline.feed.Erasure;
import dev.ladle.pipeline.feed.PeriodPlan;
import dev.ladle.pipeline.feed.TableReader;
import dev.ladle.pipeline.feed.TableWatermark;
import dev.ladle.pipeline.feed.removals.Removals;
import dev.ladle.pipeline.source.ColumnRequest;
import dev.ladle.pipeline.source.LatestSnapshot;
import dev.ladle.pipeline.source.Shard;
import dev.ladle.pipeline.source.SourceRequest;
import dev.ladle.pipeline.source.SourceServer;
import dev.ladle.pipeline.source.SourceTable;
import dev.ladle.tables.manifest.ColumnChoices;
import dev.ladle.tables.manifest.LogState;
import dev.ladle.tables.manifest.Provenance;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Takes changes from the source's log, cut by commit time. Where the log does not show a change, it
 * reads the table again.
 */
public final class LogChanges implements ChangeFeed {
  private final Request request;
  private final SourceTable table;
  private final LogCache cache;
  private final LogProgress progress;
  private final ColumnRequest columns;
  private Provenance.@Nullable Source was;
  private boolean reloadAsked;
  private List<Erasure> erasures = List.of();

  private LogChanges(Request request, LogCache cache) {
    this.columns = request.columns();
    this.request = request;
    this.table = request.table();
    this.cache = cache;
    this.progress = new LogProgress(table, request.context().reporter());
  }

  /** Tells the cache of the table, so that the pass which another table begins serves it too. */
  public static Factory factory(SourceRequest source, LogCache cache) {
    Predicate<String> names =
        Pattern.compile(
                source.shardColumn() == null ? Pattern.quote(source.table()) : source.table(),
                Pattern.CASE_INSENSITIVE)
            .asMatchPredicate();
    cache.expect(
        (database, name) -> names.test(name) || names.test(database + "." + name),
        !source.columns().selected().isEmpty()
            || !source.columns().choices().equals(ColumnChoices.NONE)
            || source.filter() != null);
    return new Factory() {
      @Override
      public ChangeFeed open(Request request) {
        return new LogChanges(request, cache);
      }

      @Override
      public boolean readsLog() {
        return true;
      }
    };
  }

  private ShardLog logOf(Shard shard) {
    ChangeLog log = shard.database().changeLog(cache);
    return new ShardLog(
        shard,
        log,
        request.timing().lookback(),
        log.isFiltered() ? unlogged(shard) : null,
        erasures);
  }

  /**
   * Such a filter goes by a session's database, so only the catalog can prove that no TRUNCATE or
   * ALTER was left out.
   */
  private @Nullable String unlogged(Shard shard) {
    TableVersion now = table.versionOf(shard);
    TableVersion before =
        was == null || was.versions() == null ? null : was.versions().get(shard.id());
    String filter =
        "binlog-do-db or binlog-ignore-db can keep a TRUNCATE or an ALTER out of the log, and ";
    return !now.isProof()
        ? filter + "only GRANT PROCESS lets this account see one"
        : before != null && now.isSameAs(before)
            ? null
            : filter + "the table is new or has been altered";
  }

  @Override
  public List<PeriodPlan> plan(
      List<SyncPeriod> days, @Nullable LatestSnapshot previous, boolean reload) throws IOException {
    for (Shard shard : table.shards()) {
      logOf(shard).log().check(shard.selection(), shard.mapping());
      if (!shard.relation().isUnique(Relation.names(shard.key()))) {
        throw new UsageException(
            "--changes binlog follows each row by its key, and no unique index on NOT NULL columns"
                + " backs --merge-key %s. Add one, or use a --check-column.",
            String.join(",", Relation.names(shard.key())));
      }
    }
    table.zone().require("the log is cut at its midnight");
    LogState state = previous == null ? null : previous.log();
    was = previous == null ? null : previous.source();
    progress.startAt(state);
    erasures = Erasure.readAll(request.snapshots().table());
    reloadAsked = reload;
    Instant clock = SourceServer.clock(request.servers());
    // What stopped an earlier period, such as a gate, would stop it again, so --full passes over
    // those.

    List<SyncPeriod> wanted =
        request.timing().full() ? days.subList(days.size() - 1, days.size()) : days;
    return wanted.stream()
        .map(
            day -> {
              boolean load =
                  day.equals(wanted.get(0)) && (state == null || request.timing().full());
              return new TableWatermark(clock, null)
                  .plan(
                      day,
                      table.zone(),
                      load ? null : table.zone().startOf(day),
                      clock,
                      false,
                      load,
                      day.equals(wanted.get(wanted.size() - 1)));
            })
        .toList();
  }

  @Override
  public void warn(List<PeriodPlan> periods) {
    Duration needed = periods.get(0).when().isHour() ? Duration.ofHours(2) : Duration.ofDays(2);
    shortestRetention()
        .filter(retention -> retention.kept().compareTo(needed) < 0)
        .ifPresent(
            retention ->
                request
                    .context()
                    .reporter()
                    .warning(
                        Warning.LOG_EXPIRY,
                        "The source keeps its log for only %s, so one late run can lose the"
                            + " position. To keep it longer: %s;",
                        Words.count(retention.kept().toMinutes(), "minute"),
                        retention.remedy()));
  }

  private Optional<ChangeLog.Retention> shortestRetention() {
    return table.shards().stream()
        .flatMap(shard -> logOf(shard).log().retention().stream())
        .min(Comparator.comparing(ChangeLog.Retention::kept));
  }

  private Optional<Duration> retention() {
    return shortestRetention().map(ChangeLog.Retention::kept);
  }

  @Override
  public List<ReadPlan> explain(PeriodPlan period, FileLayout layout) throws IOException {
    return period.wholeTable()
        ? new TableReader(request, layout).explain(Shard::selection)
        : List.of();
  }

  @Override
  public Changes read(PeriodPlan period, Output snapshot, @Nullable Onto onto) throws IOException {
    return onto == null
        ? Changes.of(period, load(period, List.of(snapshot)).get(0))
        : readSince(onto.rows(), period, onto.increment(), snapshot);
  }

  /** Returns the whole table as it was at the period's end, in each layout. */
  private List<ChangeSet> load(PeriodPlan period, List<Output> outputs) throws IOException {
    List<ShardLog.BeforeLoad> before = new ArrayList<>();
    for (Shard shard : table.shards()) {
      before.add(logOf(shard).beforeLoad(period, SourceServer.clock(request.servers())));
    }
    List<ChangeSet> loads = new ArrayList<>();
    for (Output output : outputs) {
      loads.add(
          new TableReader(request, output.layout())
              .read(period, Shard::selection, output.write().scratch("read")));
    }
    List<LogRange> ranges = new ArrayList<>();
    for (Shard shard : table.shards()) {
      ranges.add(logOf(shard).afterLoad(before.get(ranges.size()), period));
    }
    progress.reach(ranges, period, retention());
    reloadAsked = false;
    List<ChangeSet> corrected = new ArrayList<>();
    for (Output output : outputs) {
      ChangeSet loaded = loads.get(corrected.size());
      LoggedRows logged =
          LoggedRows.of(ranges, table.inLayout(output.layout()), false, request, output);
      Dataset rows = loaded.data();
      if (logged.rows().rows() + logged.absent().rows() > 0) {
        rows =
            new Merger(request.context())
                .merge(
                    new MergeBase(rows, MergeRules.PLAIN),
                    List.of(
                        new MergeInput(logged.absent(), MergeInput.Role.DELETE_KEYS),
                        new MergeInput(logged.rows(), MergeInput.Role.TABLE_ROWS)),
                    MergeSpec.upsert(table.key()),
                    output.write().aside(),
                    PartNames.unique())
                .data();
      }
      corrected.add(progress.changeSet(rows, loaded.invalidDates(), period));
    }
    return corrected;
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
    List<LogRange> ranges = period.wholeTable() ? null : next(period);
    if (ranges == null) {
      List<String> unfilled = progress.unfilled();
      if (request.deletes() != WhenMissing.DELETE && !period.wholeTable() && mayHaveRows(period)) {
        progress.noteSkipped(period.when());
      }
      List<ChangeSet> all = load(period, outputs);
      ChangeSet rows = all.get(all.size() - 1);
      return new Changes(
          period.withoutWindow(),
          all.get(0).data(),
          withRemovals(rows, gone, ofDroppedShards, previous, snapshot),
          unfilled);
    }
    FormerColumns former =
        new FormerColumns(requireNonNull(was), columns, ranges, snapshot.layout().schema());
    progress.reach(
        ranges.stream().map(range -> former.lost(range).map(range::lacking).orElse(range)).toList(),
        period,
        retention());
    LoggedRows first = logged(ranges, former, increment);
    LoggedRows last = outputs.size() == 1 ? first : logged(ranges, former, snapshot);
    if (request.deletes() != WhenMissing.KEEP) {
      gone.add(new MergeInput(last.absent(), MergeInput.Role.ofKeys(request.deletes())));
    }
    return new Changes(
        period,
        first.rows(),
        withRemovals(
            progress.changeSet(last.rows(), last.losses().allInvalidDates(), period),
            gone,
            ofDroppedShards,
            previous,
            snapshot),
        List.of());
  }

  private boolean mayHaveRows(PeriodPlan period) throws IOException {
    for (Shard shard : table.shards()) {
      LogState.Entry known = progress.entryOf(shard).orElse(null);
      if (known != null && logOf(shard).mayHaveRows(known, period)) {
        return true;
      }
    }
    return false;
  }

  private LoggedRows logged(List<LogRange> ranges, FormerColumns former, Output output)
      throws IOException {
    List<Shard> shards =
        ranges.stream().map(range -> former.shardOf(range, logOf(range.shard()).log())).toList();
    return LoggedRows.of(
        ranges,
        new SourceTable(shards, table.source()).inLayout(output.layout()),
        request.deletes() != WhenMissing.DELETE,
        request,
        output);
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

  /** Returns null, and says why, if the table must be read again. */
  private @Nullable List<LogRange> next(PeriodPlan period) throws IOException {
    List<LogRange> ranges = new ArrayList<>();
    for (Shard shard : table.shards()) {
      LogState.Entry known = progress.entryOf(shard).orElse(null);
      ShardLog.Step step =
          known == null
              ? ShardLog.Step.reload("the shard " + shard.id() + " is new")
              : logOf(shard)
                  .next(known, period, reloadAsked, table.source().choices().added().isEmpty());
      if (step.changes() == null) {
        request
            .context()
            .reporter()
            .warning(
                Warning.RELOAD,
                "Every row is read again for %s, because %s.",
                period.when(),
                step.reason());
        return null;
      }
      ranges.add(step.changes());
    }
    return ranges;
  }
}
