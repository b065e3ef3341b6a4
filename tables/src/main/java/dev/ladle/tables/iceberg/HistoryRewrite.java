package dev.ladle.tables.iceberg;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.run.RunContext;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Lock;
import dev.ladle.formats.dataset.DataFile;
import dev.ladle.tables.Rewrite;
import dev.ladle.tables.manifest.Manifest;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;

/**
 * Gives every period a new snapshot in one commit, with some data files replaced. No manifest of
 * the old snapshots is kept, since one may hold a removed row's values as a file's bounds.
 */
record HistoryRewrite(Committer committer, Versions start, Location staging) {
  void run(List<Rewrite> rewrites, Lock lock, RunContext context) throws IOException {
    OrphanFiles orphans = OrphanFiles.expect(start, lock);
    ReplacedFiles replaced = new ReplacedFiles(start, staging);
    Map<SyncPeriod, Manifest> manifests = new HashMap<>();
    for (Rewrite rewrite :
        rewrites.stream().sorted(Comparator.comparing(each -> each.place().period())).toList()) {
      Manifest old = start.manifest(rewrite.place().period());
      Manifest manifest =
          Manifest.of(rewrite.shape(rewrite.data(), staging), old.counts(), rewrite.provenance())
              .withIds(old.columnIds());
      manifests.put(rewrite.place().period(), manifest);
      replaced.write(rewrite, manifest, context.threads());
    }
    for (Map.Entry<SyncPeriod, List<DataFile>> files : DroppedColumns.find(start).entrySet()) {
      replaced.write(
          DroppedColumns.removal(start, files.getKey(), files.getValue()),
          start.manifest(files.getKey()),
          context.threads());
    }
    committer.commit(
        start,
        (draft, base) -> {
          TableMetadata old = base.metadata();
          Set<String> foreign = base.foreignRefs().keySet();
          old.refs().keySet().stream()
              .filter(name -> !foreign.contains(name))
              .forEach(name -> draft.change(next -> next.removeRef(name)));
          addSnapshots(draft, manifests, replaced);
          Set<Long> pinned =
              base.foreignRefs().values().stream().map(SnapshotRef::snapshotId).collect(toSet());
          List<Snapshot> expired =
              old.snapshots().stream()
                  .filter(snapshot -> !pinned.contains(snapshot.snapshotId()))
                  .toList();
          draft.change(next -> next.removeSnapshots(expired));
          orphans.expectUnused(OrphanFiles.reachable(base, expired));
          lock.checkHeld();
        },
        context.reporter());
    orphans.sweepAll(committer);
  }

  private void addSnapshots(
      Draft draft, Map<SyncPeriod, Manifest> manifests, ReplacedFiles replaced) throws IOException {
    boolean log = start.metadata().spec(0).isPartitioned();
    NavigableMap<SyncPeriod, SnapshotFiles> ofLog = log ? partitions(replaced) : new TreeMap<>();
    NavigableMap<SyncPeriod, SnapshotFiles> waiting = new TreeMap<>(ofLog);
    List<SyncPeriod> periods = new ArrayList<>(start.tagged().keySet());
    if (log) {
      // The next commit takes the columns to have the names that the last one gave them.
      SyncPeriod newest =
          Collections.max(
              periods,
              Comparator.comparingLong(
                  period -> requireNonNull(start.tagged().get(period)).sequenceNumber()));
      if (!start
          .manifest(newest)
          .schema()
          .equals(start.manifest(start.tagged().lastKey()).schema())) {
        periods.remove(newest);
        periods.add(newest);
      }
    }
    SnapshotFiles before = SnapshotFiles.NONE;
    for (SyncPeriod period : periods) {
      Manifest manifest =
          manifests.containsKey(period) ? manifests.get(period) : start.manifest(period);
      SnapshotFiles own;
      SnapshotFiles added;
      SnapshotFiles removed = SnapshotFiles.NONE;
      if (log) {
        // A log's tag shows the periods up to its own, each as it is now stored.
        own = requireNonNull(ofLog.get(period));
        Map<SyncPeriod, SnapshotFiles> due = waiting.headMap(period, true);
        added =
            new SnapshotFiles(
                due.values().stream().flatMap(files -> files.data().stream()).toList(), List.of());
        due.clear();
      } else {
        Snapshot old = requireNonNull(start.tagged().get(period));
        own = replaced.apply(withBounds(old));
        added = own.without(before);
        removed = before.without(own);
        before = own;
        PeriodCommit.reshape(
            draft,
            replaced.fields(
                requireNonNull(start.metadata().schemasById().get(old.schemaId())),
                period,
                manifest),
            manifest);
      }
      draft.tag(
          period.toString(),
          addSnapshot(draft, added, removed, PeriodCommit.summary(period, manifest, own.rows())));
    }
    // Users' comments are only in the current schema.
    draft.change(
        next ->
            next.setCurrentSchema(start.metadata().currentSchemaId())
                .setDefaultSortOrder(start.metadata().defaultSortOrderId()));
  }

  private static long addSnapshot(
      Draft draft, SnapshotFiles added, SnapshotFiles removed, Map<String, String> summary) {
    return PeriodCommit.addSnapshot(
        draft,
        draft.current().currentSnapshot(),
        true,
        delta -> {
          removed.data().forEach(delta::removeRows);
          removed.deletes().forEach(delta::removeDeletes);
          added.data().forEach(delta::addRows);
          added.deletes().forEach(delta::addDeletes);
          summary.forEach(delta::set);
        });
  }

  private NavigableMap<SyncPeriod, SnapshotFiles> partitions(ReplacedFiles replaced)
      throws IOException {
    NavigableMap<SyncPeriod, SnapshotFiles> partitions = new TreeMap<>();
    for (SyncPeriod period : start.tagged().keySet()) {
      partitions.put(period, replaced.apply(start.partition(period)));
    }
    return partitions;
  }

  private SnapshotFiles withBounds(Snapshot snapshot) throws IOException {
    return SnapshotFiles.read(
        snapshot, start.metadata(), committer.files(), org.apache.iceberg.DataFile::copy);
  }
}
