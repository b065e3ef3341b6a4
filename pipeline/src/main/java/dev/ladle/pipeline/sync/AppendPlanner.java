package dev.ladle.pipeline.sync;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.manifest.Provenance;
import dev.ladle.common.manifest.SyncMode;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Warning;
import dev.ladle.common.run.Words;
import dev.ladle.common.table.Partition;
import dev.ladle.common.table.PeriodPartition;
import dev.ladle.common.table.SyncPeriod;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.SourceType;
import dev.ladle.extractor.schema.Zone;
import dev.ladle.pipeline.changes.ChangeSource;
import dev.ladle.pipeline.changes.PeriodPlan;
import dev.ladle.pipeline.changes.TableWatermark;
import dev.ladle.pipeline.source.LatestSnapshot;
import dev.ladle.pipeline.source.Shard;
import dev.ladle.pipeline.source.SourceTable;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Plans the periods of the append mode, and finds the earlier ones that a late commit has added
 * rows to.
 *
 * @param was how the latest partition's source was described
 */
record AppendPlanner(
    ChangeSource.Request reading, SyncCalendar calendar, Provenance.@Nullable Source was) {
  List<PeriodPlan> plan(List<SyncPeriod> asked) throws IOException {
    SourceTable table = reading.table();
    Zone zone = table.zone();
    LatestSnapshot previous = calendar.previous();
    boolean byId = table.first().counter() != null;
    check(asked, byId);
    // An id does not say when its row was made, so all new rows go to the last period.

    List<SyncPeriod> wanted =
        byId && !asked.isEmpty() ? asked.subList(asked.size() - 1, asked.size()) : asked;
    SortedSet<SyncPeriod> all = new TreeSet<>(wanted);
    if (previous != null) {
      all.addAll(withLateRows(previous, wanted));
    }
    if (all.isEmpty()) {
      return List.of();
    }
    TableWatermark committedUntil =
        TableWatermark.of(
            table,
            reading.servers(),
            previous == null ? null : previous.completeUntil(zone),
            zone.endOf(all.last()).instant());
    warn(all.first(), byId);
    return all.stream()
        .map(
            period ->
                committedUntil.plan(
                    period,
                    zone,
                    byId ? null : zone.startOf(period),
                    calendar.clock(),
                    !byId,
                    false,
                    period.equals(all.last())))
        .toList();
  }

  private void check(List<SyncPeriod> asked, boolean byId) {
    LatestSnapshot previous = calendar.previous();
    Shard first = reading.table().first();
    if (calendar.layout().isHourly()
        && !byId
        && first.checks().columns().get(0).type().family() == SourceType.Family.DATE) {
      throw new LadleException(
          "--check-column is a DATE, which names no hour. Choose a column with a time, or --period"
              + " day.");
    }
    if (byId
        && (reading.timing().first() != null
            || (previous != null
                && !asked.isEmpty()
                && asked.get(0).isBefore(previous.period())))) {
      throw new LadleException(
          "--check-column is an id, which does not say on which day a row was made, so no past day"
              + " can be read. Choose a column with a time.");
    }
    if (byId && previous != null && was == null) {
      throw new LadleException(
          "Another tool wrote %s, so the last id that it holds is unknown. Choose a --check-column"
              + " with a time, or another --increment-dir.",
          previous.location());
    }
  }

  /**
   * Counts the source's rows for each partition that a transaction of its time could still have
   * added to.
   */
  private List<SyncPeriod> withLateRows(LatestSnapshot previous, List<SyncPeriod> wanted)
      throws IOException {
    SourceTable table = reading.table();
    Instant settled = previous.completeUntil(table.zone()).minus(reading.timing().lookback());
    List<SyncPeriod> late = new ArrayList<>();
    for (PeriodPartition place :
        previous.table().periods().headMap(previous.period(), true).descendingMap().values()) {
      Partition partition =
          previous
              .table()
              .read(place)
              .filter(found -> found.provenance().mode() == SyncMode.APPEND)
              .orElse(null);
      if (partition == null) {
        break;
      }
      Map<String, Provenance.IdRange> ids = requireNonNull(partition.provenance().window()).ids();
      Instant closed =
          ids == null
              ? table.zone().endOf(place.period()).instant()
              : partition.provenance().startedAt();
      // An id's partition is cut when it is read, which is some way into the next period.

      boolean unsettled =
          closed.isAfter(settled)
              && (ids == null
                  || table.zone().endOf(place.period().plus(2)).instant().isAfter(settled));
      if ((!unsettled && !place.period().equals(previous.period()))
          || (ids == null) != (table.first().counter() == null)) {
        break;
      }
      // Rows that the source has purged stay, so only the rows that it had at the last read are
      // expected.

      long rows =
          wanted.contains(place.period())
              ? -1
              : table.shards().stream()
                  .mapToLong(
                      shard -> shard.database().metadata().count(shard.within(place.period(), ids)))
                  .sum();
      // Equal counts prove nothing if a transaction was seen open, since a purge could hide its
      // rows.
      boolean heldBack = requireNonNull(partition.provenance().window()).heldBackBy() != null;
      if (rows > 0 && (heldBack || rows != partition.manifest().counts().read())) {
        late.add(place.period());
      }
    }
    return late;
  }

  private void warn(SyncPeriod first, boolean byId) {
    SourceTable table = reading.table();
    Reporter reporter = reading.context().reporter();
    String column = table.source().checkColumns().get(0);
    long unplaced = 0;
    for (Shard shard : table.shards()) {
      SourceColumn counter = shard.counter();
      if (counter == null) {
        shard.stamps().warnIfUnindexed(shard.relation(), reporter);
      }
      unplaced +=
          counter != null && !counter.nullable()
              ? 0
              : shard
                  .database()
                  .metadata()
                  .count(
                      shard
                          .selection()
                          .and(counter == null ? shard.stamps().unstamped() : counter.isNull()));
    }
    if (unplaced > 0) {
      reporter.warning(
          Warning.UNSTAMPED_ROWS,
          "Leaving out %s with NULL or zero in %s, which belong to no period. Give them a value, or"
              + " use --mode replace.",
          Words.count(unplaced, "row"),
          column);
    }
    if (!byId && calendar.previous() == null) {
      long older =
          table.shards().stream()
              .mapToLong(
                  shard ->
                      shard
                          .database()
                          .metadata()
                          .count(
                              shard
                                  .selection()
                                  .and(shard.stamps().between(null, table.zone().startOf(first)))))
              .sum();
      if (older > 0) {
        reporter.warning(
            Warning.OLDER_ROWS,
            "The table has %s from before %s, which this run does not copy. Fill in those days with"
                + " ladle rebuild --mode append --from DAY.",
            Words.count(older, "row"),
            first);
      }
    }
  }
}
