package dev.ladle.pipeline.feed.log;

import static java.util.Objects.requireNonNullElse;

import dev.ladle.common.model.MergeRules;
import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.model.TableVersion;
import dev.ladle.common.model.WhenMissing;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Warning;
import dev.ladle.common.run.Words;
import dev.ladle.extractor.log.ChangeLog;
import dev.ladle.extractor.log.LogCache;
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
import dev.ladle.pipeline.feed.Erasure;
import dev.ladle.pipeline.feed.FollowedTable;
import dev.ladle.pipeline.feed.PeriodPlan;
import dev.ladle.pipeline.feed.TableReader;
import dev.ladle.pipeline.feed.TableWatermark;
import dev.ladle.pipeline.feed.removals.Removals;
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
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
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
  private final Map<String, Course> planned = new HashMap<>();
  private final @Nullable Links links;
  private List<String> key = List.of();
  private Provenance.@Nullable Source was;
  private boolean reloadAsked;
  private List<Erasure> erasures = List.of();

  private LogChanges(Request request, LogCache cache) {

    this.request = request;
    this.table = request.table();
    this.cache = cache;
    this.progress = new LogProgress(table, request.context().reporter());
    // Shards would each need their own.
    this.links =
        table.source().shardColumn() == null
            ? new Links(request, table.first().database().changeLog(cache), cache)
            : null;
    Optional.ofNullable(request.followed())
        .ifPresent(followed -> planned.putAll(followed.courses()));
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
    cache.hide(source.columns().choices()::hides);
    return new Factory() {
      @Override
      public Optional<FollowedTable> follow(
          SourceTable present, LatestSnapshot previous, List<SyncPeriod> periods)
          throws IOException {
        WhenMissing deletes =
            previous.manifest() == null
                ? WhenMissing.KEEP
                : previous.published().provenance().rules().whenMissing();
        return PastTable.of(
            present,
            previous,
            periods,
            shard -> {
              ChangeLog log = shard.database().changeLog(cache);
              return new ShardLog(
                  shard, log, Duration.ZERO, losses(present, log, deletes), null, List.of(), null);
            });
      }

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

  /**
   * Where a load can be taken back, it costs little for a table that has just been emptied, and
   * proves more.
   */
  private static Course.Losses losses(SourceTable table, ChangeLog log, WhenMissing deletes) {
    return !log.canUndo() && deletes == WhenMissing.DELETE && table.source().shardColumn() == null
        ? Course.Losses.EMPTYING_IS_FOLLOWED
        : Course.Losses.ARE_GAPS;
  }

  private ShardLog logOf(Shard shard) {
    ChangeLog log = shard.database().changeLog(cache);
    return new ShardLog(
        shard,
        log,
        request.timing().lookback(),
        losses(table, log, request.deletes()),
        log.isFiltered() ? unlogged(shard) : null,
        erasures,
        links);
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
      logOf(shard).log().check(shard.selection(), shard.mapping(), shard.key());
      if (!shard.relation().isUnique(Relation.names(shard.key()))) {
        throw new UsageException(
            "The log is followed by each row's key, and no unique index on NOT NULL columns"
                + " backs --merge-key %s. Add one, or use a --check-column.",
            String.join(",", Relation.names(shard.key())));
      }
    }
    table.zone().require("the log is cut at its midnight");
    LogState state = previous == null ? null : previous.log();
    was = previous == null ? null : previous.source();
    progress.startAt(state);
    key = PastTable.keyOf(requireNonNullElse(was, table.source()));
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
    if (links != null) {
      links.load(
          logOf(table.first()).log().describe(table.first().relation()),
          period,
          outputs.get(0).write());
    }
    reloadAsked = false;
    try {
      return corrected(loads, before, period, outputs, true);
    } catch (ReloadNeededException e) {
      return corrected(loads, before, period, outputs, false);
    }
  }

  private List<ChangeSet> corrected(
      List<ChangeSet> loads,
      List<ShardLog.BeforeLoad> before,
      PeriodPlan period,
      List<Output> outputs,
      boolean mayApply)
      throws IOException {
    List<LogRange> ranges = new ArrayList<>();
    for (Shard shard : table.shards()) {
      ranges.add(logOf(shard).afterLoad(before.get(ranges.size()), period, mayApply));
    }
    List<Dataset> corrected = new ArrayList<>();
    for (Output output : outputs) {
      Dataset loaded = loads.get(corrected.size()).data();
      corrected.add(
          LoggedRows.of(
                  ranges,
                  table.inLayout(output.layout()),
                  new OldRows(new MergeBase(loaded, MergeRules.PLAIN), true, false),
                  false,
                  request,
                  output)
              .applyTo(loaded, table.key(), output.write(), request.context()));
    }
    progress.reach(ranges, period, retention());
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
        // The table can only be read as it is now, which needs another plan.
        if (request.followed() != null && !request.followed().atPresent()) {
          throw e;
        }
        request
            .context()
            .reporter()
            .warning(
                Warning.RELOAD,
                "Every row is read again for %s, because %s.",
                period.when(),
                e.reason());
      }
    }
    List<String> unfilled = progress.unfilled();
    if (request.deletes() != WhenMissing.DELETE && !period.wholeTable() && mayHaveRows(period)) {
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
    List<LogRange> ranges = new ArrayList<>();
    for (Shard shard : table.shards()) {
      LogState.Entry known =
          progress
              .entryOf(shard)
              .orElseThrow(() -> new ReloadNeededException("the shard " + shard.id() + " is new"));
      ranges.add(logOf(shard).next(known, key, period, planned.get(shard.id()), reloadAsked));
    }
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
    progress.reach(ranges, period, retention());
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

  @Override
  public void committed() throws IOException {
    key = PastTable.keyOf(table.source());
    for (Shard shard : table.shards()) {
      LogState.Entry reached = progress.entryOf(shard).orElseThrow();
      planned.computeIfPresent(shard.id(), (name, course) -> Course.unchanged(course.last(), 0, 0));
      logOf(shard).log().confirm(shard.relation(), reached.position());
    }
    if (links != null) {
      links.removeOthers();
    }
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
