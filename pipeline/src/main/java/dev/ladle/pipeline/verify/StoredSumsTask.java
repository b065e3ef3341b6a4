package dev.ladle.pipeline.verify;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.run.Engine;
import dev.ladle.extractor.source.BucketSums;
import dev.ladle.extractor.source.Buckets;
import dev.ladle.extractor.source.RowHash;
import dev.ladle.merger.sort.Cursor;
import dev.ladle.merger.sort.KeyRange;
import dev.ladle.merger.sort.SortedInput;
import java.io.IOException;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/**
 * Adds up the hashes of the stored rows in one range of keys, by bucket.
 *
 * @param late the source's rows with a late stamp, whose stored rows are set aside
 */
record StoredSumsTask(
    StoredRows stored, KeyRange range, SortedInput late, List<Side> sides, List<String> compared)
    implements Engine.Task<StoredSumsTask.Result> {
  /** One shard's buckets, of which those from one up to another are covered. */
  record Side(Buckets buckets, int from, int to, Hashing hashing, RowHash hash) {}

  /** {@code sums} is by shard. */
  record Result(List<List<BucketSums.Sum>> sums, ComparisonCounts counts) {}

  @Override
  public Result run(Engine.Attempt attempt) throws IOException {
    List<BucketSums> sums = sides.stream().map(side -> new BucketSums(side.buckets)).toList();
    ComparisonCounts counts = new ComparisonCounts();
    try (Cursor setAside = late.cursor(range)) {
      stored.scan(
          range,
          batch -> {
            if (batch.shard() != StoredRows.UNKNOWN_SHARD) {
              sum(batch, setAside, sums.get(batch.shard()), counts);
              return;
            }
            long current =
                IntStream.range(batch.from(), batch.to())
                    .filter(row -> batch.states().apply(row) != StoredRows.State.PAST)
                    .count();
            counts.stored.add(current);
            counts.unasked.add(current);
          });
    }
    return new Result(sums.stream().map(BucketSums::filled).toList(), counts);
  }

  private void sum(
      StoredRows.ShardBatch batch, Cursor setAside, BucketSums sums, ComparisonCounts counts)
      throws IOException {
    Side side = sides.get(batch.shard());
    if (side.from == side.to) {
      return;
    }
    IntUnaryOperator buckets = side.buckets.of(batch.rows());
    IntToLongFunction hash =
        side.hashing != Hashing.NOWHERE ? side.hash.of(batch.rows()) : row -> 0;
    setAside.seek(batch.keys(), batch.from());
    boolean hasLateRows =
        !setAside.atEnd() && setAside.compareTo(batch.keys(), batch.to() - 1) <= 0;
    long current = 0;
    try (BucketSums.Adder adder = sums.adder()) {
      for (int row = batch.from(); row < batch.to(); row++) {
        StoredRows.State state = batch.states().apply(row);
        int bucket = buckets.applyAsInt(row);
        if (state == StoredRows.State.PAST || bucket < side.from || bucket >= side.to) {
          continue;
        }
        current++;
        if (hasLateRows && setAside.seek(batch.keys(), row)) {
          if (state == StoredRows.State.LIVE
              && isAsStored(side, setAside, batch.rows(), row, hash)) {
            counts.changed.decrement();
          }
        } else if (state == StoredRows.State.MARKED) {
          counts.marked.increment();
        } else {
          adder.add(bucket, hash.applyAsLong(row));
        }
      }
    }
    counts.stored.add(current);
  }

  private boolean isAsStored(
      Side side, Cursor setAside, Batch rows, int row, IntToLongFunction hash) {
    Batch source = setAside.rows();
    return side.hashing == Hashing.ON_SERVER
        ? source.column(source.schema().indexOf(RowFetcher.NOTE)).value(setAside.row())
            == hash.applyAsLong(row)
        : compared.stream()
            .allMatch(
                name ->
                    rows.column(rows.schema().indexOf(name))
                        .same(row, source.column(source.schema().indexOf(name)), setAside.row()));
  }
}
