package dev.ladle.pipeline.imports;

import dev.ladle.common.storage.Location;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.source.SourceDatabase;
import dev.ladle.tables.Partition;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** Where an import's rows go. {@link #layout} is called first. */
public interface ImportTarget extends Closeable {
  /** Returns the layout that the rows need in this target. It changes nothing. */
  ImportLayout layout(
      SourceDatabase database, Relation relation, List<String> columns, ValueEncoding encoding);

  /**
   * Returns the directory that {@link #prepare} would, if that is known yet. It changes nothing.
   */
  Optional<Location> preview() throws IOException;

  /** Gets ready for the rows, and returns their directory. */
  Location prepare() throws IOException;

  /** Returns the target for the rows that have these values in the layout's dynamic columns. */
  default ImportTarget partition(List<String> values) {
    throw new IllegalStateException("this target has no dynamic partitions");
  }

  /** Returns what becomes of the rows that the directory holds. */
  default IfExists rule(IfExists asked, Location directory) throws IOException {
    return asked;
  }

  /** Says what happens in a catalog, for a dry run. */
  default List<String> catalogChanges() {
    return List.of();
  }

  /** Receives all that the directory now holds. */
  default void announce(Partition contents) {}

  @Override
  default void close() {}

  /** A plain directory. */
  record Directory(Location location) implements ImportTarget {
    @Override
    public ImportLayout layout(
        SourceDatabase database, Relation relation, List<String> columns, ValueEncoding encoding) {
      return encoding.apply(database, relation, columns, false);
    }

    @Override
    public Optional<Location> preview() {
      return Optional.of(location);
    }

    @Override
    public Location prepare() {
      return location;
    }
  }
}
