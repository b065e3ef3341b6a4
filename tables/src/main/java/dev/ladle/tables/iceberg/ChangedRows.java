package dev.ladle.tables.iceberg;

import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.BatchReader;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.rows.ValuePrinter;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Tasks;
import dev.ladle.common.storage.Location;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.registry.Formats;
import dev.ladle.tables.ForeignChange;
import java.io.IOException;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.Snapshot;

/** Reads the rows of two snapshots, whoever wrote their files. */
record ChangedRows(Location root, SnapshotFiles ours, SnapshotFiles theirs)
    implements ForeignChange {
  /** Older files may still have a column under a name that it has lost. */
  private record ByFieldId(Dataset ours, Dataset theirs) implements ForeignChange {
    @Override
    public void before(Dataset.Visitor visitor) throws IOException {
      ours.forEach(visitor);
    }

    @Override
    public void after(Dataset.Visitor visitor) throws IOException {
      theirs.forEach(visitor);
    }
  }

  static Optional<ForeignChange> of(Versions versions) throws IOException {
    Snapshot current = versions.metadata().currentSnapshot();
    Snapshot head = versions.head().orElseThrow();
    if (current == null
        || ForeignChanges.alteredColumns(versions.metadata(), head)
        || ForeignChanges.find(versions, Reporter.NONE).isEmpty()) {
      return Optional.empty();
    }
    if (Maintenance.mayCompare(versions)) {
      SyncPeriod latest = versions.tagged().lastKey();
      return Optional.of(
          new ByFieldId(versions.read(latest).data(), versions.read(latest, current).data()));
    }
    SnapshotFiles theirs = versions.files(current);
    boolean readable =
        Stream.<ContentFile<?>>concat(theirs.data().stream(), theirs.deletes().stream())
            .allMatch(
                file ->
                    file.format() == org.apache.iceberg.FileFormat.PARQUET
                        && file.content() != FileContent.EQUALITY_DELETES);
    return readable
        ? Optional.of(new ChangedRows(versions.root(), versions.files(head), theirs))
        : Optional.empty();
  }

  @Override
  public void before(Dataset.Visitor visitor) throws IOException {
    read(ours, visitor);
  }

  @Override
  public void after(Dataset.Visitor visitor) throws IOException {
    read(theirs, visitor);
  }

  private void read(SnapshotFiles files, Dataset.Visitor visitor) throws IOException {
    for (org.apache.iceberg.DataFile file : files.data()) {
      BitSet deleted = new BitSet();
      for (DeleteFile deletes : files.deletes()) {
        if (deletes.referencedDataFile() == null
            || deletes.referencedDataFile().equals(file.location())) {
          read(
              deletes,
              rows ->
                  IntStream.range(0, rows.size())
                      .filter(row -> ValuePrinter.show(rows.column(0), row).equals(file.location()))
                      .forEach(row -> deleted.set(Math.toIntExact(rows.column(1).value(row)))));
        }
      }
      int[] position = {0};
      read(
          file,
          rows -> {
            position[0] += rows.size();
            rows.remove(deleted.get(position[0] - rows.size(), position[0]));
            visitor.visit(rows);
          });
    }
  }

  private void read(ContentFile<?> file, Dataset.Visitor visitor) throws IOException {
    try (BatchReader in =
        Formats.DEFAULT.openForeign(root.at(file.location()), new Schema(List.of()))) {
      for (Batch rows = in.next(); rows != null; rows = in.next()) {
        Tasks.checkNotStopped();
        visitor.visit(rows);
      }
    }
  }
}
