package dev.ladle.tables.iceberg;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.ladle.common.rows.RowHasher;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.SharedFile;
import dev.ladle.tables.manifest.SyncMode;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether Ladle's next commit can build on what other engines have done to a table's files.
 */
final class Maintenance {
  // A run reads its table's state several times, and a snapshot never changes.
  private static final Map<String, Boolean> COMPARED = new ConcurrentHashMap<>();

  private Maintenance() {}

  /**
   * Returns the current snapshot if it is another engine's, and holds exactly the rows of Ladle's
   * last.
   */
  static Optional<Snapshot> compacted(Versions versions) throws IOException {
    Snapshot head = versions.head().orElse(null);
    Snapshot current = versions.metadata().currentSnapshot();
    return head != null
            && current != null
            && current.sequenceNumber() > head.sequenceNumber()
            && isReadable(versions, current)
            && versions.liveRows(current) == versions.files(head).rows()
            && (followsByReplacing(versions.metadata(), head, current)
                || hasNoNewerFile(versions, head, current)
                || (hasGap(versions.metadata(), head, current) && hasSameRows(versions, current)))
        ? Optional.of(current)
        : Optional.empty();
  }

  private static boolean followsByReplacing(TableMetadata table, Snapshot head, Snapshot current) {
    Snapshot start = beforeReplacing(table, head, current);
    return start != null && start.snapshotId() == head.snapshotId();
  }

  private static boolean hasGap(TableMetadata table, Snapshot head, Snapshot current) {
    return beforeReplacing(table, head, current) == null;
  }

  /** Returns null if the snapshots before the latest compactions have expired. */
  private static @Nullable Snapshot beforeReplacing(
      TableMetadata table, Snapshot head, Snapshot current) {
    Snapshot snapshot = current;
    while (snapshot != null
        && snapshot.sequenceNumber() > head.sequenceNumber()
        && DataOperations.REPLACE.equals(snapshot.operation())) {
      snapshot = snapshot.parentId() == null ? null : table.snapshot(snapshot.parentId());
    }
    return snapshot;
  }

  /** True if the rows of the current snapshot can be held against those of Ladle's last. */
  static boolean mayCompare(Versions versions) throws IOException {
    return versions.metadata().spec(0).isUnpartitioned()
        && !versions.tagged().isEmpty()
        && versions.isHead(versions.tagged().lastKey())
        && isReadable(versions, versions.metadata().currentSnapshot());
  }

  /** Where nothing else tells, the rows of the files that differ are read on both sides. */
  private static boolean hasSameRows(Versions versions, Snapshot current) throws IOException {
    if (!mayCompare(versions)) {
      return false;
    }
    String pair =
        versions.metadata().uuid()
            + " "
            + versions.head().orElseThrow().snapshotId()
            + " "
            + current.snapshotId();
    Boolean same = COMPARED.get(pair);
    if (same == null) {
      Dataset ours = versions.read(versions.tagged().lastKey()).data();
      Dataset theirs = versions.read(versions.tagged().lastKey(), current).data();
      same = hashApartFrom(ours, theirs) == hashApartFrom(theirs, ours);
      COMPARED.put(pair, same);
    }
    return same;
  }

  private static long hashApartFrom(Dataset rows, Dataset other) throws IOException {
    Set<List<?>> common = other.files().stream().map(Maintenance::identity).collect(toSet());
    long[] sum = {0};
    rows.only(rows.files().stream().filter(file -> !common.contains(identity(file))).toList())
        .forEach(
            batch -> sum[0] += Arrays.stream(RowHasher.hash(batch, rows.schema().names())).sum());
    return sum[0];
  }

  private static List<?> identity(dev.ladle.formats.dataset.DataFile file) {
    SharedFile shared = requireNonNull(file.shared());
    return Arrays.asList(shared.address(), shared.deletes(), shared.foreignDeletes());
  }

  /**
   * Where the snapshots between have expired, the files still tell: a compaction gives them the
   * sequence number of the snapshot that it read, and any commit that writes rows gives them its
   * own.
   */
  private static boolean hasNoNewerFile(Versions versions, Snapshot head, Snapshot current)
      throws IOException {
    SnapshotFiles added = versions.files(current).without(versions.files(head));
    return added.deletes().isEmpty()
        && DataOperations.REPLACE.equals(current.operation())
        && added.data().stream()
            .allMatch(file -> Objects.equals(file.dataSequenceNumber(), head.sequenceNumber()));
  }

  /** True if a merge could start from the current snapshot, whatever was done to its rows. */
  static boolean mayKeepChange(Versions versions) throws IOException {
    Snapshot current = versions.metadata().currentSnapshot();
    return current != null
        && versions.head().isPresent()
        && versions.tagged().lastEntry() != null
        && versions.manifest(versions.tagged().lastKey()).provenance().mode() == SyncMode.MERGE
        && Objects.equals(current.schemaId(), versions.metadata().currentSchemaId())
        && isReadable(versions, current);
  }

  private static boolean isReadable(Versions versions, Snapshot snapshot) throws IOException {
    if (ForeignChanges.alteredColumns(versions.metadata(), versions.head().orElseThrow())) {
      return false;
    }
    SnapshotFiles files = versions.files(snapshot);
    return Stream.<ContentFile<?>>concat(files.data().stream(), files.deletes().stream())
        .allMatch(
            file ->
                file.format() == org.apache.iceberg.FileFormat.PARQUET
                    && file.content() != FileContent.EQUALITY_DELETES
                    && file.specId() == 0
                    && file.recordCount() < Integer.MAX_VALUE);
  }
}
