package dev.ladle.merger.sort;

import dev.ladle.merger.edit.LazyBatch;
import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Batches whose keys strictly ascend. Reading one may overwrite the last. */
public interface SortedReader extends Closeable {
  /** Returns a batch that is never empty, or null at the end. */
  @Nullable LazyBatch next() throws IOException;

  /** Returns how many rows so far gave way to another with the same key. */
  default long collapsed() {
    return 0;
  }
}
