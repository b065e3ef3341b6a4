package dev.ladle.sync;

import dev.ladle.partition.Counts;
import dev.ladle.partition.Dataset;
import dev.ladle.partition.Provenance;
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
}
