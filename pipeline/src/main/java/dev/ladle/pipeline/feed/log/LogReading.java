package dev.ladle.pipeline.feed.log;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.model.TableVersion;
import dev.ladle.common.run.Tasks;
import dev.ladle.common.run.Waits;
import dev.ladle.common.run.Warning;
import dev.ladle.common.run.Words;
import dev.ladle.extractor.log.ChangeLog;
import dev.ladle.extractor.log.ReloadNeededException;
import dev.ladle.extractor.log.ReplicationSlot;
import dev.ladle.extractor.source.ReadPlan;
import dev.ladle.formats.dataset.FileLayout;
import dev.ladle.formats.dataset.Workspace;
import dev.ladle.pipeline.feed.ChangeFeed;
import dev.ladle.pipeline.feed.Erasure;
import dev.ladle.pipeline.feed.PeriodPlan;
import dev.ladle.pipeline.feed.TableReader;
import dev.ladle.pipeline.feed.TableWatermark;
import dev.ladle.pipeline.logged.Course;
import dev.ladle.pipeline.logged.SlotPins;
import dev.ladle.pipeline.source.LatestSnapshot;
import dev.ladle.pipeline.source.Shard;
import dev.ladle.pipeline.source.SourceServer;
import dev.ladle.pipeline.source.SourceTable;
import dev.ladle.tables.manifest.LogState;
import dev.ladle.tables.manifest.Provenance;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a run knows of one table's logs, in whichever mode it keeps the table. */
final class LogReading {
  private final ChangeFeed.Request request;
  private final SourceTable table;
  private final LogFeeds feeds;
  private final LogProgress progress;
  private final Map<String, ChangeLog> logs = new HashMap<>();
  private final Map<String, Course> planned = new HashMap<>();
  private final Set<String> alteredUnseen = new HashSet<>();
  private final @Nullable Links links;
  private List<String> key = List.of();
  private Provenance.@Nullable Source was;
  private List<Erasure> erasures = List.of();
  private boolean reloadAsked;
  private boolean hasCommitted;

  LogReading(ChangeFeed.Request request, LogFeeds feeds) throws IOException {
    this.request = request;
    this.feeds = feeds;
    table = request.table();
    progress = new LogProgress(table, request.context().reporter());
    for (Shard shard : table.shards()) {
      logs.put(shard.id(), feeds.open(shard, request.snapshots().table()));
    }
    // Shards would each need their own.
    links =
        table.source().shardColumn() == null && !feeds.appends()
            ? new Links(request, log(table.first()), feeds.cache())
            : null;
    Optional.ofNullable(request.followed())
        .ifPresent(followed -> planned.putAll(followed.courses()));
  }

  LogProgress progress() {
    return progress;
  }

  private ChangeLog log(Shard shard) {
    return requireNonNull(logs.get(shard.id()));
  }

  private ShardLog of(Shard shard) {
    ChangeLog log = log(shard);
    return new ShardLog(
        shard,
        log,
        request.timing().lookback(),
        feeds.losses(table, log, request.deletes()),
        log.isFiltered()
            ? unlogged(shard)
            : alteredUnseen.contains(shard.id())
                ? "the table was altered or replaced, and the log does not show when"
                : null,
        erasures,
        links);
  }

  /**
   * Such a filter goes by a session's database, so only the catalog can prove that no TRUNCATE or
   * ALTER was left out.
   */
  private @Nullable String unlogged(Shard shard) {
    TableVersion now = table.versionOf(shard);
    TableVersion before = storedVersion(shard);
    String filter =
        "binlog-do-db or binlog-ignore-db can keep a TRUNCATE or an ALTER out of the log, and ";
    return !now.isProof()
        ? filter + "only GRANT PROCESS lets this account see one"
        : before != null && now.isSameAs(before)
            ? null
            : filter + "the table is new or has been altered";
  }

  private @Nullable TableVersion storedVersion(Shard shard) {
    return was == null || was.versions() == null ? null : was.versions().get(shard.id());
  }

  /** A load cannot be taken back to the period's end across a change that the log lacks. */
  private void noteUnseenAlterations(Shard shard) throws IOException {
    TableVersion before = storedVersion(shard);
    LogState.Entry known = progress.entryOf(shard).orElse(null);
    if (!hasCommitted
        && before != null
        && known != null
        && requireNonNull(was).table().equals(table.source().table())
        && Objects.equals(requireNonNull(was).database(), table.source().database())
        && of(shard).wasAlteredUnseen(known, table.versionOf(shard).replaces(before, 0))) {
      alteredUnseen.add(shard.id());
    }
  }

  /**
   * {@code load} says that the first period must read the table, and {@code reload} that it must
   * unless the log knows better.
   */
  List<PeriodPlan> plan(
      List<SyncPeriod> days, @Nullable LatestSnapshot previous, boolean load, boolean reload)
      throws IOException {
    for (Shard shard : table.shards()) {
      log(shard).check(shard.selection(), shard.mapping(), shard.key());
    }
    table.zone().require("the log is cut at its midnight");
    LogState state = previous == null ? null : previous.log();
    was = previous == null ? null : previous.source();
    progress.startAt(state);
    key = feeds.appends() ? List.of() : PastTable.keyOf(requireNonNullElse(was, table.source()));
    erasures = Erasure.readAll(request.snapshots().table());
    reloadAsked = reload;
    Instant clock = SourceServer.clock(request.servers());
    // What stopped an earlier period, such as a gate, would stop it again, so --full passes over
    // those.
    List<SyncPeriod> wanted =
        request.timing().full() && !days.isEmpty()
            ? days.subList(days.size() - 1, days.size())
            : days;
    return wanted.stream()
        .map(
            day -> {
              boolean whole =
                  day.equals(wanted.get(0)) && (state == null || load || request.timing().full());
              return new TableWatermark(clock, null)
                  .plan(
                      day,
                      table.zone(),
                      whole ? null : table.zone().startOf(day),
                      clock,
                      false,
                      whole,
                      day.equals(wanted.get(wanted.size() - 1)));
            })
        .toList();
  }

  void warn(List<PeriodPlan> periods) {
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
    return logs.values().stream()
        .flatMap(log -> log.retention().stream())
        .min(Comparator.comparing(ChangeLog.Retention::kept));
  }

  /** Notes where the period's partition will stand. */
  void reach(List<LogRange> ranges, PeriodPlan period) {
    progress.reach(ranges, period, shortestRetention().map(ChangeLog.Retention::kept));
  }

  /** Returns each shard's part of the log for a period, or throws {@link ReloadNeededException}. */
  List<LogRange> next(PeriodPlan period) throws IOException {
    List<LogRange> ranges = new ArrayList<>();
    for (Shard shard : table.shards()) {
      LogState.Entry known =
          progress
              .entryOf(shard)
              .orElseThrow(() -> new ReloadNeededException("the shard " + shard.id() + " is new"));
      Waits.Wait wait = Waits.on(() -> "the source's log, which is read once for all tables");
      try (wait) {
        ranges.add(of(shard).next(known, key, period, planned.get(shard.id()), reloadAsked));
      }
    }
    return ranges;
  }

  /**
   * Returns each shard's log from the last period's end up to now, or throws {@link
   * ReloadNeededException}.
   */
  List<LogRange> rest() throws IOException {
    List<LogRange> ranges = new ArrayList<>();
    for (Shard shard : table.shards()) {
      ranges.add(of(shard).rest(progress.entryOf(shard).orElseThrow(), presentKey()));
    }
    return ranges;
  }

  private List<String> presentKey() {
    return feeds.appends() ? List.of() : PastTable.keyOf(table.source());
  }

  List<ReadPlan> explain(PeriodPlan period, FileLayout layout) throws IOException {
    return period.wholeTable()
        ? new TableReader(request, layout).explain(Shard::selection)
        : List.of();
  }

  /**
   * The table can only be read as it is now, so if the plan has other columns this throws again,
   * for another plan.
   */
  void announce(ReloadNeededException reload, PeriodPlan period) {
    if (request.followed() != null && !request.followed().atPresent()) {
      throw reload;
    }
    request
        .context()
        .reporter()
        .warning(
            Warning.RELOAD,
            "Every row is read again for %s, because %s.",
            period.when(),
            reload.reason());
  }

  boolean mayHaveRows(PeriodPlan period) throws IOException {
    for (Shard shard : table.shards()) {
      LogState.Entry known = progress.entryOf(shard).orElse(null);
      if (known != null && of(shard).mayHaveRows(known, period)) {
        return true;
      }
    }
    return false;
  }

  /** Works out from the ranges around a load what the table was at their cuts. */
  interface Correction<T> {
    T apply(List<LogRange> ranges) throws IOException;
  }

  /** Runs a load, which returns what corrects its rows. */
  <T> T load(PeriodPlan period, Workspace files, Tasks.Work<PeriodPlan, Correction<T>> read)
      throws IOException {
    List<ShardLog.BeforeLoad> before = new ArrayList<>();
    for (Shard shard : table.shards()) {
      for (ReplicationSlot slot : log(shard).slot().stream().toList()) {
        pins().hold(slot, request.snapshots().table(), request.context().clock().instant());
      }
      noteUnseenAlterations(shard);
      before.add(of(shard).beforeLoad(period, SourceServer.clock(request.servers())));
    }
    Correction<T> correction = read.run(period);
    if (links != null) {
      links.load(before.get(0).definition(), period, files);
    }
    reloadAsked = false;
    try {
      return correct(correction, before, period, true);
    } catch (ReloadNeededException e) {
      return correct(correction, before, period, false);
    }
  }

  private <T> T correct(
      Correction<T> correction,
      List<ShardLog.BeforeLoad> before,
      PeriodPlan period,
      boolean mayApply)
      throws IOException {
    List<LogRange> ranges = new ArrayList<>();
    for (Shard shard : table.shards()) {
      ranges.add(of(shard).afterLoad(before.get(ranges.size()), period, mayApply));
    }
    T corrected = correction.apply(ranges);
    reach(ranges, period);
    return corrected;
  }

  private SlotPins pins() {
    return SlotPins.of(request.snapshots().table());
  }

  void committed() throws IOException {
    hasCommitted = true;
    key = presentKey();
    planned.replaceAll((shard, course) -> Course.unchanged(course.last(), 0, 0));
    if (links != null) {
      links.removeOthers();
    }
    Map<String, ReplicationSlot> slots = new HashMap<>();
    Map<String, Long> offsets = new HashMap<>();
    for (Shard shard : table.shards()) {
      log(shard)
          .slot()
          .ifPresent(
              slot -> {
                slots.put(slot.name(), slot);
                offsets.merge(
                    slot.name(),
                    progress.entryOf(shard).orElseThrow().position().place().offset(),
                    Math::min);
              });
    }
    Instant now = request.context().clock().instant();
    for (ReplicationSlot slot : slots.values()) {
      SlotPins.Status status =
          pins()
              .move(
                  slot, request.snapshots().table(), requireNonNull(offsets.get(slot.name())), now);
      if (status.isFilling(now)) {
        request
            .context()
            .reporter()
            .warning(
                Warning.LOG_HELD,
                "The replication slot %s holds %s of PostgreSQL's log, for %s. Sync that table, or"
                    + " let it go with ladle drop-slot --table.",
                status.name(),
                Words.bytes(status.held().bytes()),
                status.heldBy());
      }
    }
  }
}
