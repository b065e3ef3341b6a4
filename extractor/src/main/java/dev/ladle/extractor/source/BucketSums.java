package dev.ladle.extractor.source;

import dev.ladle.common.run.Engine;
import dev.ladle.common.run.Tasks;
import dev.ladle.extractor.schema.Selection;
import dev.ladle.extractor.schema.Sql;
import java.io.IOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.IntStream;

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

  /** Adds one thread's rows, and touches the shared sums only when the bucket changes. */
  public final class Adder implements AutoCloseable {
    private int current;
    private long count;
    private long sum;

    public void add(int bucket, long hash) {
      if (bucket != current) {
        close();
        current = bucket;
      }
      count++;
      sum += hash;
    }

    @Override
    public void close() {
      BucketSums.this.add(current, count, sum);
      count = 0;
      sum = 0;
    }
  }

  public Adder adder() {
    return new Adder();
  }

  public void addAll(List<Sum> others) {
    others.forEach(sum -> add(sum.bucket, sum.count, sum.hashes));
  }

  /** Returns the buckets that have rows. */
  public List<Sum> filled() {
    return IntStream.range(0, counts.length())
        .filter(bucket -> counts.get(bucket) != 0)
        .mapToObj(bucket -> new Sum(bucket, counts.get(bucket), hashes.get(bucket)))
        .toList();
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

  /**
   * Has the server add up its rows, in short statements that run in parallel. {@code cancel} ends
   * them.
   */
  public static BucketSums ofServer(
      Selection rows,
      RowHash hash,
      Buckets buckets,
      ReadOptions options,
      Engine.Attempt attempt,
      Tasks.Work<Sql, List<Sum>> query,
      Runnable cancel)
      throws IOException {
    BucketSums sums = new BucketSums(buckets);
    Throttle throttle = new Throttle(options.maxRowsPerSecond());
    Tasks.run(
        buckets.aggregate(rows, "COUNT(*), COALESCE(SUM(" + hash.sql().text() + "), 0)"),
        options.readers(),
        statement -> {
          List<Sum> result = query.run(statement);
          sums.addAll(result);
          long scanned = result.stream().mapToLong(Sum::count).sum();
          attempt.advance(scanned);
          throttle.pass(scanned);
          return scanned;
        },
        cancel);
    return sums;
  }

  /** Some of one bucket's rows, added up. */
  public record Sum(int bucket, long count, long hashes) {
    public static Sum of(ResultSet row) throws SQLException {
      return new Sum(row.getInt(1), row.getLong(2), row.getBigDecimal(3).longValue());
    }
  }
}
