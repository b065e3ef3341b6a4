package dev.ladle.tables.iceberg;

import dev.ladle.tables.manifest.SyncMode;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;

/**
 * Decides whether Ladle's next commit can build on what other engines have done to a table's files.
 */
final class Maintenance {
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
            && (followsByReplacing(versions.metadata(), head, current)
                || hasNoNewerFile(versions, head, current))
            && versions.liveRows(current) == versions.files(head).rows()
        ? Optional.of(current)
        : Optional.empty();
  }

  private static boolean followsByReplacing(TableMetadata table, Snapshot head, Snapshot current) {
    Snapshot snapshot = current;
    while (snapshot != null
        && snapshot.sequenceNumber() > head.sequenceNumber()
        && DataOperations.REPLACE.equals(snapshot.operation())) {
      snapshot = snapshot.parentId() == null ? null : table.snapshot(snapshot.parentId());
    }
    return snapshot != null && snapshot.snapshotId() == head.snapshotId();
  }

  /**
   * Where the snapshots between have expired, the files still tell: a compaction gives them the
   * sequence number of the snapshot that it read, and any commit that writes rows gives them its
   * own.
   */
  private static boolean hasNoNewerFile(Versions versions, Snapshot head, Snapshot current)
      throws IOException {
    List<org.apache.iceberg.DataFile> files =
        versions.files(current).without(versions.files(head)).data();
    return versions.files(current).without(versions.files(head)).deletes().isEmpty()
        && DataOperations.REPLACE.equals(current.operation())
        && files.stream()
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
