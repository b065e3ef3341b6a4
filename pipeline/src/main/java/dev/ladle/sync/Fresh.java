package dev.ladle.sync;

import dev.ladle.partition.Counts;
import dev.ladle.partition.DataFile;
import dev.ladle.partition.Dataset;
import dev.ladle.partition.Provenance;
import dev.ladle.storage.Location;
import java.io.IOException;
import java.time.Instant;

/**
 * Rows just read from MySQL.
 *
 * @param completeUntil earlier than the night's own if the read was resumed
 */
record Fresh(
    Dataset data, long invalidDates, Provenance.Consistency consistency, Instant completeUntil) {
  Counts counts() {
    return new Counts(data.rows(), data.rows(), 0, 0, 0, invalidDates);
  }

  /** Moves the files, on their own file system. */
  Dataset moveTo(Location directory) throws IOException {
    for (DataFile file : data.files()) {
      data.directory().child(file.name()).renameTo(directory.child(file.name()));
    }
    return new Dataset(
        directory, data.format(), data.schema(), data.files(), data.sortedBy(), false);
  }
}
