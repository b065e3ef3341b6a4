package dev.ladle.sort;

import dev.ladle.rows.BatchLimit;
import dev.ladle.run.Engine;

/**
 * How much work is done at once.
 *
 * @param chunk what is sorted in memory
 * @param fanIn how many runs are merged together
 * @param fileBytes about the most that one task writes
 */
public record Sizing(int threads, BatchLimit chunk, int fanIn, long fileBytes) {

  public static Sizing ofThisMachine() {
    return withThreads(Engine.Threads.ofThisMachine().slots());
  }

  public static Sizing withThreads(int threads) {
    return new Sizing(
        threads,
        new BatchLimit(1 << 20, BatchLimit.ROW_GROUP.bytes()).sharedBy(threads),
        64,
        128 << 20);
  }
}
