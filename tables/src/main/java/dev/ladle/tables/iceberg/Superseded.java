package dev.ladle.tables.iceberg;

import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.ExpireSnapshots;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.util.SnapshotUtil;

/**
 * Expires the snapshots of earlier runs for the same periods, so that frequent runs leave a table
 * small.
 */
final class Superseded {
  /** A query that began on one of these may still be running. */
  private static final int KEPT = 12;

  private Superseded() {}

  /**
   * The files that only those had go to {@code unused}, since they must outlive a commit that
   * fails.
   */
  static void expire(Draft draft, Set<String> unused) {
    unused.clear();
    TableMetadata table = draft.current();
    Set<Long> named = new HashSet<>();
    // Another engine's branch keeps its own past.
    table
        .refs()
        .forEach(
            (name, ref) -> {
              named.add(ref.snapshotId());
              if (ref.isBranch() && !name.equals(SnapshotRef.MAIN_BRANCH)) {
                named.addAll(
                    SnapshotUtil.ancestorIds(table.snapshot(ref.snapshotId()), table::snapshot));
              }
            });
    List<Snapshot> superseded =
        table.snapshots().stream()
            .filter(
                snapshot ->
                    !named.contains(snapshot.snapshotId())
                        && snapshot.summary().containsKey(Versions.MANIFEST))
            .filter(snapshot -> table.refs().containsKey(snapshot.summary().get("ladle.period")))
            .sorted(Comparator.comparingLong(Snapshot::sequenceNumber))
            .toList();
    // Finding their files reads every manifest, so it is done for many at once.
    if (superseded.size() >= 2 * KEPT
        && table.propertyAsBoolean(TableProperties.GC_ENABLED, true)) {
      ExpireSnapshots expiry =
          draft.table().expireSnapshots().expireOlderThan(0).deleteWith(unused::add);
      superseded
          .subList(0, superseded.size() - KEPT)
          .forEach(snapshot -> expiry.expireSnapshotId(snapshot.snapshotId()));
      expiry.commit();
    }
  }
}
