package dev.ladle.merger.sort;

import dev.ladle.common.rows.BatchLimit;
import dev.ladle.common.run.MemoryBudget;

/**
 * How much work is done at once.
 *
 * @param batch what is sorted in memory
 * @param fanIn how many runs are merged together
 * @param fileBytes about the most that one task writes
 */
public record MergeSizing(int threads, BatchLimit batch, int fanIn, long fileBytes) {

  public static MergeSizing of(MemoryBudget memory) {
    BatchLimit batch = new BatchLimit(1 << 20, BatchLimit.ROW_GROUP.bytes());
    return new MergeSizing(
        memory.threads(), batch.sharedBy(memory.threads(), memory), 64, 128 << 20);
  }
}
