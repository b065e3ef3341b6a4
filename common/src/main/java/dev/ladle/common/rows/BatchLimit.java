package dev.ladle.common.rows;

import dev.ladle.common.run.MemoryBudget;

/** How large a batch may grow: whichever of rows and bytes it reaches first. */
public record BatchLimit(int rows, long bytes) {
  /** A row group is cheap to rewrite for one changed row, and still large enough to scan well. */
  public static final BatchLimit ROW_GROUP = new BatchLimit(131_072, 24 << 20);

  /** Streams pass rows along in batches of this size. */
  public static final BatchLimit STEP = new BatchLimit(8192, 1 << 20);

  /** Returns 1.0 for a batch that is exactly full. */
  public double fullness(long rowCount, long byteCount) {
    return Math.max((double) rowCount / rows, (double) byteCount / bytes);
  }

  public double fullness(Batch batch) {
    return fullness(batch.size(), batch.memoryBytes());
  }

  /**
   * Returns this limit, lowered if the heap cannot give each of so many threads a few such batches.
   */
  public BatchLimit sharedBy(int threads, MemoryBudget memory) {
    return new BatchLimit(rows, Math.min(bytes, memory.heapBytes() / 5 / threads));
  }
}
