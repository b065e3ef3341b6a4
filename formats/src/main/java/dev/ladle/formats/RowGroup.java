package dev.ladle.formats;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.BatchLimit;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.rows.Vector;
import java.util.Optional;

/**
 * Stored rows that can be copied without decoding. Decoding overwrites the last group's vectors.
 */
public interface RowGroup {
  int rows();

  long storedBytes();

  /** Returns its size as a share of {@link BatchLimit#ROW_GROUP}. */
  double fullness();

  /** Returns its first key and its last, in a file that was written with this key. */
  Batch keyBounds(Schema keySchema);

  Vector decode(int column);

  /** Returns some of a column's rows in a new vector, and keeps no others in memory. */
  Vector decode(int column, int from, int to);

  Batch decodeAll();

  /** Fails if its bytes have changed. */
  default void verify() {
    decodeAll();
  }

  /** Returns what a writer copies under these names, if the format's bytes hold no names. */
  default Optional<RowGroup> named(Schema names) {
    return Optional.empty();
  }
}
