package dev.ladle.pipeline.imports;

import dev.ladle.common.storage.Location;
import dev.ladle.common.table.Partition;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.source.SourceDatabase;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;

/** Where an import's rows go. Its methods are called once each, in order. */
public interface ImportTarget extends Closeable {
  /** Returns the layout that the rows need in this target. It changes nothing. */
  ImportLayout layout(
      SourceDatabase database, Relation relation, List<String> columns, ValueEncoding encoding);

  /** Gets ready for the rows, and returns their directory. */
  Location prepare() throws IOException;

  /** True if {@code --delete-target-dir} names this directory, so its rows are replaced. */
  default boolean discards(Location directory) {
    return false;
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
      return encoding.apply(database, relation, columns);
    }

    @Override
    public Location prepare() {
      return location;
    }
  }
}
