package dev.ladle.formats;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.Vector;
import java.io.Closeable;
import java.io.IOException;
import java.util.Map;

/** A file being written. If it is closed without {@link #finish}, it must be discarded. */
public interface DataFileWriter extends Closeable {
  void write(Batch batch, int from, int to) throws IOException;

  /** True if {@link #copy} can take the group's bytes without decoding them. */
  default boolean canCopy(RowGroup group) {
    return false;
  }

  /** True if {@link #copy} can keep some columns' bytes and replace the others. */
  default boolean copiesColumns() {
    return true;
  }

  /** Writes a stored row group as it is, except for the columns in {@code replaced}. */
  default void copy(RowGroup group, Map<Integer, Vector> replaced) throws IOException {
    throw new UnsupportedOperationException("this format copies no row groups");
  }

  /** Counts, by column, the values that will read back as NULL. */
  default Map<String, Long> valuesLikeNull() {
    return Map.of();
  }

  void finish() throws IOException;
}
