package dev.ladle.extractor.source;

import dev.ladle.common.run.UsageException;
import java.util.List;

/**
 * How much load a read may put on the server.
 *
 * @param splitBy empty to split by the key
 * @param consistent whether every reader must see the same moment
 * @param maxRowsPerSecond 0 for no limit
 */
public record ReadOptions(
    int readers, List<String> splitBy, boolean consistent, long maxRowsPerSecond) {
  public ReadOptions {
    if (readers < 1 || readers > 1000) {
      throw new UsageException("-m is " + readers + ". Give 1 to 1000 readers.");
    }
    if (maxRowsPerSecond < 0) {
      throw new UsageException(
          "--max-rows-per-second is negative. Give a number of rows, or leave it out.");
    }
  }

  /** Returns the readers' connections, and one to plan or to hold a lock. */
  public int connections() {
    return readers + 1;
  }
}
