package dev.ladle.checksum;

import dev.ladle.extract.ReadOptions;
import dev.ladle.extract.Selection;
import dev.ladle.extract.Throttle;
import dev.ladle.mysql.Database;
import dev.ladle.mysql.Retries;
import dev.ladle.mysql.Session;
import dev.ladle.run.Engine;
import dev.ladle.run.Tasks;
import java.io.IOException;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.atomic.AtomicLongArray;

/** For each bucket, how many rows it has and the sum of their hashes. Any thread may add. */
public final class Sums {
  private final AtomicLongArray counts;
  private final AtomicLongArray hashes;

  public Sums(Buckets buckets) {
    counts = new AtomicLongArray(buckets.count());
    hashes = new AtomicLongArray(buckets.count());
  }

  /** Has MySQL add up its rows, in short statements that run in parallel and are retried. */
  public static Sums ask(
      Database database,
      Selection rows,
      RowHash hash,
      Buckets buckets,
      ReadOptions options,
      Engine.Attempt attempt)
      throws IOException {
    record Row(int bucket, long count, long hashes) {}
    Sums sums = new Sums(buckets);
    Throttle throttle = new Throttle(options.maxRowsPerSecond());
    Tasks.run(
        buckets.aggregate(rows, "COUNT(*), COALESCE(SUM(" + hash.sql() + "), 0)"),
        options.readers(),
        statement -> {
          List<Row> result =
              Retries.run(
                  database,
                  attempt.reporter(),
                  session ->
                      session.list(
                          statement,
                          row ->
                              new Row(
                                  row.getInt(1),
                                  row.getLong(2),
                                  row.getBigDecimal(3).longValue())));
          result.forEach(row -> sums.add(row.bucket, row.count, row.hashes));
          long scanned = result.stream().mapToLong(Row::count).sum();
          attempt.advance(scanned);
          throttle.pass(scanned);
          return scanned;
        },
        Session::abortInterrupted);
    return sums;
  }

  /** Sums wrap at 64 bits. */
  public void add(int bucket, long count, long hash) {
    counts.addAndGet(bucket, count);
    hashes.addAndGet(bucket, hash);
  }

  public BitSet differingFrom(Sums other) {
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
