package dev.ladle.pipeline.verify;

import dev.ladle.common.rows.Projection;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.Engine;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.RunContext;
import dev.ladle.common.run.Tasks;
import dev.ladle.extractor.schema.Selection;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.source.BucketSums;
import dev.ladle.extractor.source.Buckets;
import dev.ladle.extractor.source.ReadOptions;
import dev.ladle.extractor.source.RowHash;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.MergeBase;
import dev.ladle.merger.sort.Cursor;
import dev.ladle.merger.sort.KeyRange;
import dev.ladle.merger.sort.Ordering;
import dev.ladle.merger.sort.SortedInput;
import dev.ladle.pipeline.source.Shard;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/**
 * One comparison of a snapshot with the source. Rows with a late stamp are set aside, both sides
 * sum the hashes of the rest by bucket, and the buckets whose sums differ are fetched. Only their
 * rows can show a difference, so a write during the comparison causes at worst a fetch.
 */
final class Comparison {

  /** One shard's part. {@code changed} selects the rows to set aside. */
  private record Side(Shard shard, Buckets buckets, RowHash hash, Sql changed, BucketSums stored) {}

  private final MergeBase snapshot;
  private final ComparedColumns columns;
  private final ReadOptions reading;
  private final ScratchSpace scratch;
  private final RunContext context;
  private final StoredRows stored;
  private final List<Side> sides = new ArrayList<>();
  private final ComparisonCounts counts = new ComparisonCounts();

  Comparison(MergeBase snapshot, ComparedColumns columns, ReadOptions reading, ScratchSpace scratch)
      throws IOException {
    this.snapshot = snapshot;
    this.columns = columns;
    this.reading = reading;
    this.scratch = scratch;
    this.context = scratch.context();
    this.stored = new StoredRows(snapshot, columns, scratch);
  }

  StoredRows stored() {
    return stored;
  }

  /** It may be called once. */
  ComparisonCounts run(PendingRowFilter changed, Findings findings) throws IOException {
    for (Buckets buckets : BucketPlanner.plan(stored, columns, reading)) {
      Shard shard = columns.table().shards().get(sides.size());
      sides.add(
          new Side(
              shard, buckets, columns.hash(shard), changed.in(shard), new BucketSums(buckets)));
    }
    SortedInput late = fetchLate();
    List<BucketSums> source = sumBothSides(late);
    RowFetcher fetcher =
        new RowFetcher(columns, columns.table().schema().names(), reading, scratch);
    List<RowComparison.Suspects> suspects = new ArrayList<>();
    for (Side side : sides) {
      BucketSums sums = source.get(suspects.size());
      BitSet differing = sums.differingFrom(side.stored);
      suspects.add(new RowComparison.Suspects(side.buckets, differing));
      fetcher.read(
          side.shard,
          side.buckets.select(differing),
          side.changed.asFlag(),
          sums.rowsIn(differing));
    }
    if (suspects.stream().anyMatch(each -> !each.differing().isEmpty())) {
      Dataset fetched = fetcher.finish();
      counts.fetched.add(fetched.rows());
      Schema schema =
          Projection.union(stored.schema(), columns.table().schema(), columns.table().product());
      if (snapshot.rules().deleteWhen() != null) {
        schema = columns.schema();
      }
      try (Cursor rows = sort(fetched, schema).cursor(KeyRange.ALL);
          Cursor setAside = late.cursor(KeyRange.ALL)) {
        new RowComparison(snapshot, columns, rows, setAside, counts, findings)
            .run(stored, suspects);
      }
    }
    return counts;
  }

  private SortedInput sort(Dataset fetched, Schema schema) throws IOException {
    return scratch.sort(
        fetched,
        stored.ordering(
            Projection.union(schema, fetched.schema(), columns.table().product()),
            Ordering.Conflict.IN_SOURCE));
  }

  /** Returns the keys and hashes of the rows with a late stamp. */
  private SortedInput fetchLate() throws IOException {
    RowFetcher fetcher = new RowFetcher(columns, columns.key(), reading, scratch);
    for (Side side : sides) {
      if (!side.changed.equals(Sql.FALSE)) {
        Shard shard = side.shard;
        Selection late = shard.selection().and(side.changed);
        List<Sql> ranges =
            shard.database().splitter(reading.readers(), 0).ranges(late, shard.key());
        fetcher.read(
            shard,
            ranges.stream().map(side.changed::and).toList(),
            side.hash.sql(),
            shard.database().metadata().estimate(late));
      }
    }
    SortedInput late = sort(fetcher.finish(), columns.select(columns.key()));
    counts.changed.add(late.rows());
    return late;
  }

  /** Returns the source's sums, which it works out while the snapshot's are. */
  private List<BucketSums> sumBothSides(SortedInput late) throws IOException {
    try (Reporter.Progress progress =
        context
            .reporter()
            .progress("Comparing " + columns.table().source().table(), stored.rows())) {
      return Tasks.run(
              List.of(true, false),
              2,
              inSource -> {
                if (inSource) {
                  return sumSource(context.attempt(progress));
                }
                Tasks.run(
                    stored.ranges(context.memory()),
                    context.threads(),
                    range -> sumStored(range, late));
                return List.<BucketSums>of();
              })
          .get(0);
    }
  }

  private List<BucketSums> sumSource(Engine.Attempt attempt) throws IOException {
    List<BucketSums> sums = new ArrayList<>();
    for (Side side : sides) {
      Selection settled =
          side.shard
              .selection()
              .and(side.changed.equals(Sql.FALSE) ? Sql.TRUE : side.changed.isNotTrue());
      sums.add(
          columns.checksums(side.shard).sum(settled, side.hash, side.buckets, reading, attempt));
    }
    return sums;
  }

  private KeyRange sumStored(KeyRange range, SortedInput late) throws IOException {
    try (Cursor setAside = late.within(range).cursor(range)) {
      stored.scan(range, batch -> sum(batch, setAside));
    }
    return range;
  }

  private void sum(StoredRows.ShardBatch batch, Cursor setAside) throws IOException {
    if (batch.shard() == StoredRows.UNKNOWN_SHARD) {
      long current =
          IntStream.range(batch.from(), batch.to())
              .filter(row -> batch.states().apply(row) != StoredRows.State.PAST)
              .count();
      counts.stored.add(current);
      counts.unasked.add(current);
      return;
    }
    Side side = sides.get(batch.shard());
    IntUnaryOperator bucket = side.buckets.of(batch.rows());
    IntToLongFunction hash = side.hash.of(batch.rows());
    int lateHash = setAside.rows().schema().indexOf(RowFetcher.NOTE);
    long current = 0;
    for (int row = batch.from(); row < batch.to(); row++) {
      StoredRows.State state = batch.states().apply(row);
      if (state == StoredRows.State.PAST) {
        continue;
      }
      current++;
      if (setAside.seek(batch.keys(), row)) {
        if (state == StoredRows.State.LIVE
            && setAside.rows().column(lateHash).value(setAside.row()) == hash.applyAsLong(row)) {
          counts.changed.decrement();
        }
      } else if (state == StoredRows.State.MARKED) {
        counts.marked.increment();
      } else {
        side.stored.add(bucket.applyAsInt(row), 1, hash.applyAsLong(row));
      }
    }
    counts.stored.add(current);
  }
}
