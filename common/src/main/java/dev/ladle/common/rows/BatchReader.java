package dev.ladle.common.rows;

import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A stream of rows. */
public interface BatchReader extends Closeable {
  /**
   * Returns the next rows, never empty, or null at the end. The following call may overwrite them.
   */
  @Nullable Batch next() throws IOException;

  /** Returns the line on which a row of the last batch starts, or 0 if the rows are not text. */
  default long line(int row) {
    return 0;
  }
}
