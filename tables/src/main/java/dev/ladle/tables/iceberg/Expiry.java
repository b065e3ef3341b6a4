package dev.ladle.tables.iceberg;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Lock;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.ExpireSnapshots;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableProperties;

/** Drops a period's tag, the untagged snapshots up to it, and the files that only those had. */
record Expiry(Location table, Committer committer, Lock lock, Reporter reporter) {
  void remove(SyncPeriod period) throws IOException {
    Versions start = committer.versions().orElseThrow();
    List<String> values = Versions.partitionValues(start.manifest(period), period);
    long upTo = requireNonNull(start.tagged().get(period)).sequenceNumber();
    if (!start.metadata().propertyAsBoolean(TableProperties.GC_ENABLED, true)) {
      throw new LadleException(
          "The Iceberg table at %s sets gc.enabled to false, which forbids retention. Unset it, or"
              + " keep every period.",
          table);
    }
    OrphanFiles orphans = OrphanFiles.expect(start, lock);
    Set<String> unused = ConcurrentHashMap.newKeySet();
    committer.commit(
        start,
        (draft, base) -> {
          if (!values.isEmpty()) {
            Snapshot head = Maintenance.compacted(base).or(base::head).orElseThrow();
            SnapshotFiles gone = base.files(head).inPartition(values);
            PeriodCommit.addSnapshot(
                draft, head, true, delta -> gone.data().forEach(delta::removeRows));
          }
          draft.change(next -> next.removeRef(period.toString()));
          Set<Long> named =
              draft.current().refs().values().stream()
                  .map(SnapshotRef::snapshotId)
                  .collect(toSet());
          // The files are only noted here, since they must outlive a commit that fails.
          unused.clear();
          ExpireSnapshots expiry =
              draft.table().expireSnapshots().expireOlderThan(0).deleteWith(unused::add);
          draft.current().snapshots().stream()
              .filter(
                  snapshot ->
                      snapshot.sequenceNumber() <= upTo && !named.contains(snapshot.snapshotId()))
              .forEach(snapshot -> expiry.expireSnapshotId(snapshot.snapshotId()));
          expiry.commit();
        },
        reporter);
    for (String address : unused) {
      start.at(address).delete();
    }
    orphans.settle();
  }
}
