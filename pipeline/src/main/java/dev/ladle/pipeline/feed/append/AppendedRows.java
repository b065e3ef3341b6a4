package dev.ladle.pipeline.feed.append;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.run.LadleException;
import dev.ladle.extractor.schema.SourceType;
import dev.ladle.extractor.schema.Zone;
import dev.ladle.extractor.source.ReadPlan;
import dev.ladle.formats.dataset.FileLayout;
import dev.ladle.pipeline.feed.ChangeFeed;
import dev.ladle.pipeline.feed.ChangeSet;
import dev.ladle.pipeline.feed.PeriodPlan;
import dev.ladle.pipeline.feed.Position;
import dev.ladle.pipeline.feed.TableReader;
import dev.ladle.pipeline.feed.TableWatermark;
import dev.ladle.pipeline.feed.ZoneGuard;
import dev.ladle.pipeline.source.AppendedPartitions;
import dev.ladle.pipeline.source.AuditRequest;
import dev.ladle.pipeline.source.LatestSnapshot;
import dev.ladle.pipeline.source.Shard;
import dev.ladle.pipeline.source.SourceServer;
import dev.ladle.pipeline.source.SourceTable;
import dev.ladle.tables.Partition;
import dev.ladle.tables.manifest.Audit;
import dev.ladle.tables.manifest.Provenance;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads an append table's rows by period: those that are asked for, a new table's past, and the
 * earlier ones that have gained rows.
 */
public final class AppendedRows implements ChangeFeed {
  /**
   * A longer stretch without rows gets no partitions, so that one stray stamp does not make
   * thousands.
   */
  private static final int MOST_EMPTY_PERIODS = 31;

  private static final long UNKNOWN_ROWS = -1;

  private final ChangeFeed.Request reading;
  private final @Nullable Integer periodsKept;

  /** The shards whose ids have begun anew. */
  private List<String> restarted = List.of();

  /** The earliest stamp of a write that was open when the run began, or null if none was. */
  private @Nullable Instant hiddenFrom;

  /** {@code periodsKept} is how many partitions stay; null for all. */
  public AppendedRows(ChangeFeed.Request reading, @Nullable Integer periodsKept) {
    this.reading = reading;
    this.periodsKept = periodsKept;
  }

  private @Nullable LatestSnapshot previous() {
    return LatestSnapshot.of(reading.snapshots());
  }

  @Override
  public List<PeriodPlan> plan(
      List<SyncPeriod> asked, @Nullable LatestSnapshot previous, boolean reload)
      throws IOException {
    SourceTable table = reading.table();
    Zone zone = table.zone();
    Instant clock = SourceServer.clock(reading.servers());
    check(asked);
    restarted = byId() && previous != null ? new ReusedIds(reading, previous).find() : List.of();
    // The watermark comes first, so that what is found below holds for every row before it.
    SyncPeriod end =
        Collections.max(
            Stream.concat(asked.stream(), Stream.ofNullable(previous).map(LatestSnapshot::period))
                .toList());
    TableWatermark committedUntil =
        TableWatermark.of(
            table,
            reading.servers(),
            previous == null ? null : previous.completeUntil(zone),
            zone.endOf(end).instant());
    hiddenFrom = committedUntil.isHeldBack(clock) ? settledBy(committedUntil.moment()) : null;
    SortedSet<SyncPeriod> all = new TreeSet<>(wanted(asked));
    if (previous != null && restarted.isEmpty()) {
      all.addAll(withLateRows(previous, all));
      all.addAll(withInfinity(previous));
    }
    List<PeriodPlan> plans =
        new ArrayList<>(
            all.stream()
                .map(
                    period ->
                        committedUntil.plan(
                            period,
                            zone,
                            byId() ? null : zone.startOf(period),
                            clock,
                            !byId(),
                            false,
                            period.equals(all.last())))
                .toList());
    // It comes last, so that a row which has since got a stamp is in its own period first.
    if (needsUnstamped(!all.isEmpty() || !asked.isEmpty())) {
      plans.add(
          committedUntil.plan(
              SyncPeriod.unstamped(end.isHour()), zone, null, clock, false, false, false));
    }
    return plans;
  }

  @Override
  public Audited auditPartitions(List<PeriodPlan> planned, FileLayout layout, AuditRequest request)
      throws IOException {
    PeriodPlan last = planned.stream().filter(PeriodPlan::last).findFirst().orElseThrow();
    // The source no longer has the rows of the stored ids.
    if (!restarted.isEmpty()) {
      return new Audited(planned, request.before().carried());
    }
    PartitionAudit audit = new PartitionAudit(reading, layout);
    Audit found = audit.run(request, planned.stream().map(PeriodPlan::when).collect(toSet()));

    Zone zone = reading.table().zone();
    Instant clock = SourceServer.clock(reading.servers());
    Stream<PeriodPlan> earlier =
        audit.differing().stream()
            .map(
                period ->
                    new TableWatermark(last.completeUntil(), last.heldBackBy())
                        .plan(
                            period,
                            zone,
                            byId() ? null : zone.startOf(period),
                            clock,
                            !byId(),
                            false,
                            false));
    return new Audited(
        Stream.concat(earlier, planned.stream())
            .sorted(
                Comparator.comparing((PeriodPlan period) -> period.when().isUnstamped())
                    .thenComparing(PeriodPlan::when))
            .toList(),
        found);
  }

  @Override
  public void warn(List<PeriodPlan> periods) {
    if (!byId()) {
      reading
          .table()
          .shards()
          .forEach(
              shard ->
                  shard.stamps().warnIfUnindexed(shard.relation(), reading.context().reporter()));
    }
  }

  @Override
  public List<ReadPlan> explain(PeriodPlan period, FileLayout layout) throws IOException {
    Map<String, Provenance.IdRange> ids = new IdRanges(reading, restarted).of(period);
    return new TableReader(reading, layout).explain(shard -> shard.within(period.when(), ids));
  }

  @Override
  public Changes read(PeriodPlan period, Output partition, @Nullable Onto onto) throws IOException {
    Map<String, Provenance.IdRange> ids = new IdRanges(reading, restarted).of(period);
    // It is asked first, so that a row which comes during the read counts as late.
    Provenance.NewestStamps newest = period.when().isUnstamped() ? null : noteOf(period.when());
    ChangeSet rows =
        new TableReader(reading, partition.layout())
            .read(
                period,
                shard -> shard.within(period.when(), ids),
                partition.write().scratch("read"));
    return Changes.of(
        period,
        rows.at(
            ids == null
                ? new Position.Stamp(rows.position().completeUntil(), newest)
                : new Position.Ids(
                    period.completeUntil(), ids, period.last() && !restarted.isEmpty(), newest)));
  }

  /**
   * Returns what tells the next night that a period has gained rows, though its count is the same.
   */
  private Provenance.@Nullable NewestStamps noteOf(SyncPeriod period) {
    Zone zone = reading.table().zone();
    // An open write's row need not be the newest, and a purge could make up for it.
    if (hiddenFrom != null && isRecent(period, hiddenFrom)) {
      return new Provenance.NewestStamps(zone.show(zone.startOf(period).instant()), UNKNOWN_ROWS);
    }
    return byId() ? null : newestIn(period);
  }

  /** An id's partition is cut when it is read, which is some way into the next period. */
  private boolean isRecent(SyncPeriod period, Instant settled) {
    return reading.table().zone().endOf(period.plus(2)).instant().isAfter(settled);
  }

  /** Returns the earliest stamp that a write can have which begins after the watermark. */
  private Instant settledBy(Instant watermark) {
    return watermark
        .minus(reading.timing().lookback())
        .minus(new ZoneGuard(reading.table(), Duration.ZERO).greatestLag(watermark));
  }

  private boolean byId() {
    return reading.table().first().counter() != null;
  }

  private void check(List<SyncPeriod> asked) {
    LatestSnapshot previous = previous();
    if (asked.stream().anyMatch(SyncPeriod::isHour)
        && !byId()
        && reading.table().first().checks().columns().get(0).type().family()
            == SourceType.Family.DATE) {
      throw new LadleException(
          "--check-column is a DATE, which names no hour. Choose a column with a time, or --period"
              + " day.");
    }
    if (byId()
        && (reading.timing().first() != null
            ? previous == null
            : previous != null
                && !asked.isEmpty()
                && !asked.get(0).isUnstamped()
                && asked.get(0).isBefore(previous.period()))) {
      throw noPastById();
    }
    if (byId() && previous != null && previous.source() == null) {
      throw new LadleException(
          "Another tool wrote %s, so the last id that it holds is unknown. Choose a --check-column"
              + " with a time, or another --increment-dir.",
          previous.location());
    }
  }

  private static LadleException noPastById() {
    return new LadleException(
        "--check-column is an id, which does not say on which day a row was made, so only a day"
            + " that is stored can be read again. Choose such a day, or a column with a time.");
  }

  private List<SyncPeriod> wanted(List<SyncPeriod> asked) throws IOException {
    LatestSnapshot previous = previous();
    if (asked.stream().allMatch(SyncPeriod::isUnstamped)) {
      return List.of();
    }
    SyncPeriod last = asked.get(asked.size() - 1);
    if (byId() && reading.timing().first() != null) {
      List<SyncPeriod> stored = new ArrayList<>();
      AppendedPartitions.newestFirst(
          requireNonNull(previous).table(), (place, partition) -> stored.add(place.period()));
      stored.retainAll(asked);
      if (stored.isEmpty()) {
        throw noPastById();
      }
      return stored;
    }
    // An id does not say when its row was made, so all new rows go to the last period.
    if (byId()) {
      return List.of(last);
    }
    boolean hasStart =
        (reading.timing().first() != null || previous != null) && !asked.get(0).isUnstamped();
    if (hasStart) {
      return asked.size() <= MOST_EMPTY_PERIODS ? asked : backFrom(last, asked.get(0), true);
    }
    return backFrom(
        last,
        periodsKept != null
            ? last.plus(1 - periodsKept)
            : AppendedPartitions.firstPossible(last.isHour()),
        false);
  }

  /**
   * Returns the periods back to the oldest row, or to {@code first} itself if a partition comes
   * just before it.
   */
  private List<SyncPeriod> backFrom(SyncPeriod last, SyncPeriod first, boolean joins) {
    List<SyncPeriod> periods = new ArrayList<>(List.of(last));
    for (SyncPeriod at = last; at.isAfter(first); ) {
      SyncPeriod found = reading.table().newestBefore(at);
      if (found.isBefore(first) && !joins) {
        break;
      }
      found = Collections.max(List.of(found, first));
      periods.addAll(
          found.plus(MOST_EMPTY_PERIODS + 1).isBefore(at)
              ? List.of(found)
              : found.through(at.plus(-1)));
      at = found;
    }
    return periods;
  }

  /**
   * Counts the source's rows for each partition that a transaction of its time, or a writer in
   * another zone, could still have added to. Such rows can also lie where no partition is.
   */
  private List<SyncPeriod> withLateRows(LatestSnapshot previous, Set<SyncPeriod> wanted)
      throws IOException {
    SourceTable table = reading.table();
    Instant settled = settledBy(previous.completeUntil(table.zone()));
    SyncPeriod firstUnsettled =
        SyncPeriod.containing(
            table.zone().show(settled).toLocalDateTime(), previous.period().isHour());
    Gaps gaps = new Gaps(reading);
    List<SyncPeriod> late = new ArrayList<>();
    AppendedPartitions.newestFirst(
        previous.table(),
        (place, partition) -> {
          Map<String, Provenance.IdRange> ids = partition.provenance().ids();
          Instant closed =
              ids == null
                  ? table.zone().endOf(place.period()).instant()
                  : partition.provenance().startedAt();
          boolean unsettled = closed.isAfter(settled) && isRecent(place.period(), settled);
          if ((!unsettled && !place.period().equals(previous.period()))
              || (ids != null) != byId()) {
            return false;
          }
          SyncPeriod gap = gaps.start(place.period(), partition.provenance());
          late.addAll(
              table.periodsWithRows(Collections.max(List.of(gap, firstUnsettled)), place.period()));
          // Rows that the source has purged stay, so only the rows that it had at the last read are
          // expected.
          long rows = wanted.contains(place.period()) ? -1 : count(place.period(), ids);
          // Equal counts prove nothing if a transaction was seen open, since a purge could hide its
          // rows.
          boolean heldBack = requireNonNull(partition.provenance().window()).heldBackBy() != null;
          if (rows > 0
              && (heldBack
                  || rows != partition.manifest().counts().read()
                  || hasNewer(
                      place.period(), requireNonNull(partition.provenance().window()).newest()))) {
            late.add(place.period());
          }
          return true;
        });
    return late;
  }

  private Provenance.NewestStamps newestIn(SyncPeriod period) {
    Zone zone = reading.table().zone();
    Instant newest =
        reading.table().shards().stream()
            .map(shard -> shard.stamps().newest(shard.within(period, null), zone.endOf(period)))
            .max(Comparator.naturalOrder())
            .orElseThrow();
    OffsetDateTime at = zone.show(Collections.max(List.of(newest, zone.startOf(period).instant())));
    return new Provenance.NewestStamps(
        at,
        reading.table().shards().stream()
            .mapToLong(
                shard ->
                    shard
                        .database()
                        .metadata()
                        .count(
                            shard
                                .within(period, null)
                                .and(shard.stamps().between(zone.from(at), null))))
            .sum());
  }

  /**
   * A writer in another zone adds rows at a period's end, and a purge takes as many from its start.
   */
  private boolean hasNewer(SyncPeriod period, Provenance.@Nullable NewestStamps noted) {
    if (noted == null || noted.rows() == UNKNOWN_ROWS) {
      return noted != null;
    }
    Provenance.NewestStamps now = newestIn(period);
    return now.at().isAfter(noted.at())
        || (now.at().isEqual(noted.at()) && now.rows() > noted.rows());
  }

  private List<SyncPeriod> withInfinity(LatestSnapshot previous) throws IOException {
    List<Shard> shards =
        reading.table().shards().stream()
            .filter(shard -> shard.hasRows(previous.lostInfinity(shard)))
            .toList();
    List<SyncPeriod> found = new ArrayList<>();
    AppendedPartitions.newestFirst(
        previous.table(),
        (place, partition) -> {
          if (shards.stream()
              .anyMatch(
                  shard ->
                      shard.hasRows(
                          shard
                              .within(place.period(), partition.provenance().ids())
                              .condition()
                              .and(previous.lostInfinity(shard))))) {
            found.add(place.period());
          }
          return !shards.isEmpty();
        });
    return found;
  }

  /** Equal counts prove nothing, so a run that reads anything reads these rows too. */
  private boolean needsUnstamped(boolean readsOthers) throws IOException {
    LatestSnapshot previous = previous();
    Partition stored =
        previous == null ? null : AppendedPartitions.unstamped(previous).orElse(null);
    long rows = count(SyncPeriod.unstamped(false), null);
    return stored == null
        ? rows > 0
        : rows != stored.manifest().counts().read()
            || ((readsOthers || isBehind(stored, requireNonNull(previous)))
                && rows + stored.manifest().rows() > 0);
  }

  /** True if a run died after its last period, and before it came to the unstamped rows. */
  private static boolean isBehind(Partition unstamped, LatestSnapshot latest) {
    return !latest.period().isUnstamped()
        && latest.manifest() != null
        && unstamped.provenance().startedAt().isBefore(latest.published().provenance().startedAt());
  }

  private long count(SyncPeriod period, @Nullable Map<String, Provenance.IdRange> ids) {
    return reading.table().shards().stream()
        .mapToLong(shard -> shard.database().metadata().count(shard.within(period, ids)))
        .sum();
  }
}
