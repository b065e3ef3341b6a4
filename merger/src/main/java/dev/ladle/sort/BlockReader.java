package dev.ladle.sort;

/** Blocks whose keys strictly ascend. Reading one may overwrite the last. */
public interface BlockReader extends Closeable {
  /** Never empty; null at the end. */
  @Nullable Block next() throws IOException;

  /** How many rows so far gave way to another with the same key. */
  default long collapsed() {
    return 0;
  }
}
