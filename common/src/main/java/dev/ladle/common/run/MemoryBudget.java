package dev.ladle.common.run;

/** The share of the machine that one table's work may use. */
public record MemoryBudget(int threads, long heapBytes) {
  private static final long HEAP_PER_THREAD = 160 << 20;
  private static final int MAX_THREADS = 8;

  public static MemoryBudget ofThisMachine() {
    long heap = Runtime.getRuntime().maxMemory();
    int processors = Math.min(MAX_THREADS, Runtime.getRuntime().availableProcessors());
    return new MemoryBudget((int) Math.max(1, Math.min(processors, heap / HEAP_PER_THREAD)), heap);
  }

  /** Returns the share of each of so many tables that run at once. */
  public MemoryBudget sharedBy(int tables) {
    return new MemoryBudget(Math.max(1, threads / tables), heapBytes / tables);
  }
}
