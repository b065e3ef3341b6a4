package dev.ladle.sort;

/**
 * How much work is done at once.
 *
 * @param chunk what is sorted in memory
 * @param fanIn how many runs are merged together
 * @param fileBytes about the most that one task writes
 */
public record Sizing(int threads, BatchLimit chunk, int fanIn, long fileBytes) {
  private static final long HEAP_PER_THREAD = 160 << 20;

  public static Sizing ofThisMachine() {
    Runtime runtime = Runtime.getRuntime();
    return withThreads((int) Math.max(1, Math.min(Math.min(8, runtime.availableProcessors()), runtime.maxMemory() / HEAP_PER_THREAD)));
  }

  public static Sizing withThreads(int threads) {
    return new Sizing(threads, new BatchLimit(1 << 20, BatchLimit.ROW_GROUP.bytes()).sharedBy(threads), 64, 128 << 20);
  }
}
