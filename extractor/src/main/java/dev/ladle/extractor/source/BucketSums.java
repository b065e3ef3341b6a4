package dev.ladle.extractor.source;

import java.util.BitSet;
import java.util.concurrent.atomic.AtomicLongArray;

/** For each bucket, how many rows it has and the sum of their hashes. Any thread may add. */
public final class BucketSums {
  private final AtomicLongArray counts;
  private final AtomicLongArray hashes;

  public BucketSums(Buckets buckets) {
    counts = new AtomicLongArray(buckets.count());
    hashes = new AtomicLongArray(buckets.count());
  }

  /** Sums wrap at 64 bits. */
  public void add(int bucket, long count, long hash) {
    counts.addAndGet(bucket, count);
    hashes.addAndGet(bucket, hash);
  }

  public BitSet differingFrom(BucketSums other) {
    BitSet differing = new BitSet();
    for (int bucket = 0; bucket < counts.length(); bucket++) {
      differing.set(
          bucket,
          counts.get(bucket) != other.counts.get(bucket)
              || hashes.get(bucket) != other.hashes.get(bucket));
    }
    return differing;
  }

  public long rowsIn(BitSet buckets) {
    return buckets.stream().mapToLong(counts::get).sum();
  }
}
