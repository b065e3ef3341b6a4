package dev.ladle.pipeline.verify;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.rows.MaskKey;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.RunContext;
import dev.ladle.common.run.Warning;
import dev.ladle.common.run.Words;
import dev.ladle.extractor.schema.Selection;
import dev.ladle.extractor.schema.Zone;
import dev.ladle.extractor.source.ReadOptions;
import dev.ladle.extractor.source.SourceDatabase;
import dev.ladle.extractor.source.SourceMetadata;
import dev.ladle.pipeline.source.AppendedPartitions;
import dev.ladle.pipeline.source.LatestSnapshot;
import dev.ladle.pipeline.source.Shard;
import dev.ladle.pipeline.source.SourceTable;
import dev.ladle.tables.Partition;
import dev.ladle.tables.TableState;
import dev.ladle.tables.manifest.ColumnChoices;
import dev.ladle.tables.manifest.Provenance;
import dev.ladle.tables.manifest.SyncMode;
import java.io.IOException;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A snapshot, and the table in the source that it is a copy of. */
public record VerifyTarget(LatestSnapshot snapshot, SourceTable table) {
  /** {@code name} is the table that the user takes it to be, if one was named. */
  public static VerifyTarget latest(
      TableState snapshots,
      @Nullable String name,
      List<SourceDatabase> servers,
      @Nullable MaskKey key)
      throws IOException {
    LatestSnapshot latest = LatestSnapshot.of(snapshots);
    if (latest == null) {
      throw new LadleException(
          snapshots.table()
              + " holds no snapshot. Check --table and the directory, or run sync first.");
    }
    Partition snapshot = latest.published();
    Provenance.Source was = snapshot.manifest().provenance().source();
    // Against another table every row would differ, and a repair would replace them all.
    if (was != null && was.shardColumn() == null) {
      SourceMetadata.Name named =
          servers.get(0).metadata().resolve(requireNonNullElse(name, was.table()));
      if (!named.equals(new SourceMetadata.Name(was.database(), was.table()))) {
        throw new LadleException(
            "%s is a copy of %s.%s, not of %s.%s. Check --connect and --table.",
            snapshot.location(), was.database(), was.table(), named.database(), named.table());
      }
    }
    SourceTable table = SourceTable.behind(servers, snapshot, key);
    if (was != null && was.shardColumn() != null) {
      List<String> stored = SourceTable.shardNames(was);
      List<String> found = SourceTable.shardNames(table.source());
      if (Collections.disjoint(stored, found)) {
        throw new LadleException(
            "%s is a copy of shards such as %s, not of %s. Give every --connect that sync has.",
            snapshot.location(), stored.get(0), found.get(0));
      }
    }
    return new VerifyTarget(latest, table);
  }

  /** What was found, and the periods in which rows differ or are missing. */
  public record Outcome(Verification found, NavigableSet<SyncPeriod> differing) {}

  /**
   * Compares the snapshot. In the append mode no partition holds another's rows, so it compares all
   * from {@code since} on.
   */
  public Outcome verify(
      @Nullable SyncPeriod since,
      @Nullable MaskKey key,
      ReadOptions reading,
      VerifyOptions options,
      RunContext context)
      throws IOException {
    Verifier verifier = new Verifier(table, reading, context);
    boolean appendsFromLog = snapshot.mode() == SyncMode.APPEND && snapshot.log() != null;
    Verification all =
        appendsFromLog
            ? new LoggedAppendCheck(verifier, snapshot).run()
            : verifier.check(snapshot.published(), options);
    NavigableSet<SyncPeriod> differing =
        new TreeSet<>(all.differs() ? Set.of(snapshot.period()) : Set.of());
    if (snapshot.mode() == SyncMode.APPEND && !appendsFromLog) {
      NavigableMap<SyncPeriod, Partition> partitions = new TreeMap<>();
      AppendedPartitions.newestFirst(
          snapshot.table(),
          (place, partition) -> {
            boolean wanted = since == null || !place.period().isBefore(since);
            if (wanted) {
              partitions.put(place.period(), partition);
            }
            return wanted;
          });
      SyncPeriod unstamped = SyncPeriod.unstamped(snapshot.period().isHour());
      Map<SyncPeriod, Partition> others =
          new LinkedHashMap<>(partitions.headMap(snapshot.period()));
      AppendedPartitions.unstamped(snapshot)
          .ifPresent(partition -> others.put(unstamped, partition));
      for (Map.Entry<SyncPeriod, Partition> other : others.entrySet()) {
        Verification found =
            new Verifier(table.behind(other.getValue(), key), reading, context)
                .check(other.getValue(), options);
        ColumnChoices then = requireNonNull(other.getValue().provenance().source()).choices();
        ColumnChoices now = table.source().choices();
        all =
            all.plus(
                then.masks().equals(now.masks()) && then.excluded().equals(now.excluded())
                    ? found
                    : found.withoutSamples());
        if (found.differs()) {
          differing.add(other.getKey());
        }
      }
      long withoutStamp =
          others.containsKey(unstamped) ? 0 : count(shard -> shard.within(unstamped, null));
      if (withoutStamp > 0) {
        differing.add(unstamped);
      }
      all =
          all.plusMissing(
              withoutStamp
                  + (since != null || table.first().counter() != null
                      ? 0
                      : inNoPartition(partitions, differing, context.reporter())));
    }
    VerificationRecord.record(all, snapshot, context);
    return new Outcome(all, differing);
  }

  /**
   * Counts the source's rows of the periods that have no partition, unless the user wants none, and
   * adds those periods to {@code lacking}.
   */
  private long inNoPartition(
      NavigableMap<SyncPeriod, Partition> partitions, Set<SyncPeriod> lacking, Reporter reporter) {
    SyncPeriod oldest = partitions.firstKey();
    SyncPeriod next =
        AppendedPartitions.firstWanted(
            oldest,
            partitions.firstEntry().getValue().provenance(),
            snapshot.published().provenance());
    long unwanted = count(AppendedPartitions.firstPossible(oldest.isHour()), next);
    if (unwanted > 0) {
      reporter.warning(
          Warning.OLDER_ROWS,
          "Not comparing %s from before %s, where a backfill or retention has made the copy start.",
          Words.count(unwanted, "row"),
          next);
    }
    long rows = 0;
    for (SyncPeriod period : partitions.keySet()) {
      long absent = count(next, period);
      if (absent > 0) {
        rows += absent;
        lacking.addAll(table.periodsWithRows(next, period));
      }
      next = period.plus(1);
    }
    return rows;
  }

  private long count(SyncPeriod first, SyncPeriod end) {
    Zone zone = table.zone();
    return !first.start().isBefore(end.start())
        ? 0
        : count(
            shard ->
                shard
                    .selection()
                    .and(shard.stamps().between(zone.startOf(first), zone.startOf(end))));
  }

  private long count(Function<Shard, Selection> rows) {
    return table.shards().stream()
        .mapToLong(shard -> shard.database().metadata().count(rows.apply(shard)))
        .sum();
  }
}
