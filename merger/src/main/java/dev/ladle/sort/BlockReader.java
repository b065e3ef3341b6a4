package dev.ladle.sort;

import dev.ladle.edit.Block;
import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Blocks whose keys strictly ascend. Reading one may overwrite the last. */
public interface BlockReader extends Closeable {
  /** Never empty; null at the end. */
  @Nullable Block next() throws IOException;

  /** How many rows so far gave way to another with the same key. */
  default long collapsed() {
    return 0;
  }
}
