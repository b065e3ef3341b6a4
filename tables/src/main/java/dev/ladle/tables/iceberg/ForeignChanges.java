package dev.ladle.tables.iceberg;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Warning;
import java.io.IOException;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;

/** Finds what other engines have done to a table since Ladle's last commit. */
final class ForeignChanges {
  private ForeignChanges() {}

  /**
   * Returns a clause that says how the rows or the columns were changed. A compaction changes
   * neither.
   */
  static Optional<String> find(Versions versions, Reporter reporter) throws IOException {
    TableMetadata table = versions.metadata();
    Snapshot head = versions.head().orElse(null);
    Snapshot snapshot = table.currentSnapshot();
    if (head == null || snapshot == null) {
      return head == null && snapshot == null
          ? Optional.empty()
          : Optional.of(head == null ? "it has rows, and none of Ladle's tags" : "it was replaced");
    }
    if (alteredColumns(table, head)) {
      return Optional.of("its columns were altered");
    }
    while (snapshot.snapshotId() != head.snapshotId()) {
      if (snapshot.sequenceNumber() < head.sequenceNumber()) {
        return Optional.of("it was rolled back to snapshot " + snapshot.snapshotId());
      }
      if (!DataOperations.REPLACE.equals(snapshot.operation())) {
        return Optional.of(
            "snapshot "
                + snapshot.snapshotId()
                + " ("
                + snapshot.operation()
                + ") changed its rows");
      }
      Snapshot parent = snapshot.parentId() == null ? null : table.snapshot(snapshot.parentId());
      if (parent == null && Maintenance.compacted(versions).isPresent()) {
        break;
      }
      if (parent == null && Maintenance.mayCompare(versions)) {
        return Optional.of("a snapshot that has expired changed its rows");
      }
      if (parent == null) {
        reporter.warning(
            Warning.FOREIGN_CHANGE,
            "Another engine made and expired snapshots of %s, so nothing shows whether they only"
                + " compacted it. If they changed rows, the next commit undoes that. Keep snapshots"
                + " for longer than one period.",
            table.location());
        break;
      }
      snapshot = parent;
    }
    return Optional.empty();
  }

  static boolean alteredColumns(TableMetadata table, Snapshot head) {
    return !columns(table, table.currentSchemaId()).equals(columns(table, head.schemaId()));
  }

  private static Set<String> columns(TableMetadata table, int schema) {
    return requireNonNull(table.schemasById().get(schema)).columns().stream()
        .map(field -> field.fieldId() + " " + field.name() + " " + field.type())
        .collect(toSet());
  }
}
