package dev.ladle.common.run;

/** The size beyond which something that must fit in memory is refused. A small heap lowers it. */
public record SizeLimit(long bytes, boolean loweredByHeap) {
  /** Allows at most so many MiB, and at most one part in {@code heapShare} of the heap. */
  public static SizeLimit of(int mostMebibytes, int heapShare) {
    long mebibytes = Math.max(1, (Runtime.getRuntime().maxMemory() / heapShare) >> 20);
    return new SizeLimit(Math.min(mostMebibytes, mebibytes) << 20, mebibytes < mostMebibytes);
  }

  @Override
  public String toString() {
    return "the limit of "
        + (bytes >> 20)
        + " MiB"
        + (loweredByHeap ? " for this heap (LADLE_OPTS=-Xmx raises it)" : "");
  }
}
