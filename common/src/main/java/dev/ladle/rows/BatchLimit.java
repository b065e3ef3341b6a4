package dev.ladle.rows;

/** How large a batch may grow: whichever of rows and bytes it reaches first. */
public record BatchLimit(int rows, long bytes) {
  /**
   * A row group. Small enough to rewrite cheaply for one changed row, large enough to scan well.
   */
  public static final BatchLimit ROW_GROUP = new BatchLimit(131_072, 24 << 20);

  /** A step of a stream. */
  public static final BatchLimit STEP = new BatchLimit(8192, 1 << 20);

  /** 1.0 is exactly full. */
  public double fullness(long rowCount, long byteCount) {
    return Math.max((double) rowCount / rows, (double) byteCount / bytes);
  }

  public double fullness(Batch batch) {
    return fullness(batch.size(), batch.memoryBytes());
  }

  /** This limit, lowered if the heap cannot give each of so many threads a few such batches. */
  public BatchLimit sharedBy(int threads) {
    return new BatchLimit(rows, Math.min(bytes, Runtime.getRuntime().maxMemory() / 5 / threads));
  }
}
