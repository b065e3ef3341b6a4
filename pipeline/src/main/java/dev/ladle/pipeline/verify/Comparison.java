package dev.ladle.pipeline.verify;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.Projection;
import dev.ladle.common.rows.Schema;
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
import dev.ladle.merger.edit.LazyBatch;
import dev.ladle.merger.sort.KeyRange;
import dev.ladle.merger.sort.Ordering;
import dev.ladle.merger.sort.SortedInput;
import dev.ladle.merger.sort.SortedReader;
import dev.ladle.pipeline.source.Shard;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.function.IntUnaryOperator;

/**
 * One comparison of a snapshot with the source. Rows with a late stamp are set aside, the hashes of
 * the rest are summed by bucket on both sides, and the buckets whose sums differ are fetched. Only
 * their rows can show a difference, so a write during the comparison causes at worst a fetch.
 */
final class Comparison {
  /** One shard's part. {@code changed} selects the rows to set aside. */
  private record Side(ShardBuckets part, RowHash hash, Sql changed, BucketSums stored) {
    Shard shard() {
      return part.shard();
    }

    boolean isSummed() {
      return part.hashing() != Hashing.NOWHERE && part.from() < part.to();
    }
  }

  private final MergeBase snapshot;
  private final ComparedColumns columns;
  private final ReadOptions reading;
  private final ScratchSpace scratch;
  private final RunContext context;
  private final List<Side> sides = new ArrayList<>();
  private final ComparisonCounts counts = new ComparisonCounts();
  private StoredRows stored;

  Comparison(MergeBase snapshot, ComparedColumns columns, ReadOptions reading, ScratchSpace scratch)
      throws IOException {
    this.snapshot = snapshot;
    this.columns = columns;
    this.reading = reading;
    this.scratch = scratch;
    this.context = scratch.context();
    this.stored = StoredRows.of(snapshot, columns, scratch);
  }

  StoredRows stored() {
    return stored;
  }

  List<ShardBuckets> buckets(boolean inTurns) throws IOException {

    return BucketPlanner.plan(
        stored,
        columns,
        shard ->
            columns.areKeys()
                ? Hashing.ofKeys(shard, columns, stored.rows())
                : Hashing.ofRows(shard, columns, stored.rows()),
        inTurns,
        reading,
        scratch);
  }

  /** Compares every row. */
  ComparisonCounts run(PendingRowFilter changed, Findings findings) throws IOException {
    return run(buckets(false), changed, findings);
  }

  /** It may be called once. */
  ComparisonCounts run(List<ShardBuckets> parts, PendingRowFilter changed, Findings findings)
      throws IOException {
    for (ShardBuckets part : parts) {
      sides.add(
          new Side(
              part,
              columns.hash(part.shard(), part.hashing()),
              changed.in(part.shard()),
              new BucketSums(part.buckets())));
    }
    narrowTo(parts.get(0).covered());
    SortedInput late = fetchLate();
    List<BucketSums> source = sumBothSides(late);

    RowFetcher fetcher =
        new RowFetcher(columns, columns.table().schema().names(), reading, scratch);
    List<RowComparison.Suspects> suspects = new ArrayList<>();
    for (Side side : sides) {
      BucketSums sums = source.get(suspects.size());
      BitSet differing = side.part.covered();
      if (side.isSummed()) {
        differing.and(sums.differingFrom(side.stored));
      }
      suspects.add(new RowComparison.Suspects(side.part.buckets().withoutStatements(), differing));
      fetcher.read(
          side.shard(),
          side.part.buckets().select(differing),
          side.changed.asFlag(),
          sums.rowsIn(differing));
    }
    if (suspects.stream().anyMatch(each -> !each.differing().isEmpty())) {
      narrowTo(suspects.get(0).differing());
      Dataset fetched = fetcher.finish();
      counts.fetched.add(fetched.rows());
      Schema schema =
          snapshot.rules().deleteWhen() != null
              ? columns.schema()
              : Projection.union(
                  stored.schema(), columns.table().schema(), columns.table().product());
      compareRows(sort(fetched, schema), late, suspects, findings);
    }
    return counts;
  }

  private void compareRows(
      SortedInput fetched,
      SortedInput late,
      List<RowComparison.Suspects> suspects,
      Findings findings)
      throws IOException {
    List<RowComparisonTask> tasks =
        stored.ranges(List.of(fetched), context.memory()).stream()
            .map(
                range ->
                    new RowComparisonTask(
                        stored.near(range),
                        range,
                        fetched.within(range),
                        late.within(range),
                        suspects,
                        columns.compared(),
                        snapshot.data().format(),
                        scratch.root()))
            .toList();
    if (tasks.size() == 1 && context.isLocal()) {
      tasks.get(0).compare(counts, findings);
      return;
    }
    for (RowComparisonTask.Result result : scratch.run(tasks)) {
      counts.add(result.counts());
      result.findings().tell(findings);
    }
  }

  private boolean isSharded() {
    return columns.table().source().shardColumn() != null;
  }

  /** Leaves out the row groups that lie before or after these buckets. */
  private void narrowTo(BitSet buckets) {
    if (!isSharded() && !buckets.isEmpty()) {
      stored =
          stored.near(sides.get(0).part.slice(buckets.nextSetBit(0), buckets.length()).around());
    }
  }

  private SortedInput sort(Dataset fetched, Schema schema) throws IOException {
    return scratch.sort(
        fetched,
        stored.ordering(
            Projection.union(schema, fetched.schema(), columns.table().product()),
            Ordering.Conflict.IN_SOURCE));
  }

  /**
   * Returns the rows with a late stamp: their keys and the server's hashes, or else their values.
   */
  private SortedInput fetchLate() throws IOException {
    List<Side> stamped =
        sides.stream().filter(side -> side.isSummed() && !side.changed.equals(Sql.FALSE)).toList();
    List<String> names =
        stamped.stream().allMatch(side -> side.part.hashing() == Hashing.ON_SERVER)
            ? columns.key()
            : columns.compared();
    if (stamped.isEmpty()) {
      return SortedInput.empty(stored.ordering(columns.select(names), Ordering.Conflict.IN_SOURCE));
    }
    RowFetcher fetcher = new RowFetcher(columns, names, reading, scratch);
    for (Side side : stamped) {
      Shard shard = side.shard();
      Selection late = shard.selection().and(side.changed);
      List<Sql> ranges = shard.database().splitter(reading.readers(), 0).ranges(late, shard.key());
      fetcher.read(shard, ranges.stream().map(side.changed::and).toList(), side.hash.sql(), 0);
    }
    SortedInput late = sort(fetcher.finish(), columns.select(names));
    counts.changed.add(late.rows());
    return late;
  }

  /** Returns the source's sums, which are worked out while the snapshot's are. */
  private List<BucketSums> sumBothSides(SortedInput late) throws IOException {
    if (sides.stream().noneMatch(Side::isSummed)) {
      sumStored(late);
      return sides.stream().map(Side::stored).toList();
    }
    long rows =
        sides.stream()
            .map(Side::part)
            .mapToLong(part -> part.rows() * (part.to() - part.from()) / part.buckets().count())
            .sum();
    try (Reporter.Progress progress =
        context.reporter().progress("Comparing " + columns.table().source().table(), rows)) {
      return Tasks.run(
              List.of(true, false),
              2,
              inSource -> {
                List<BucketSums> sums = new ArrayList<>();
                if (inSource) {
                  for (Side side : sides) {
                    sums.add(side.isSummed() ? sumSource(side, progress) : side.stored);
                  }
                } else {
                  sumStored(late);
                  if (addsLateRows() && late.rows() > 0) {
                    addLateRows(late);
                  }
                }
                return sums;
              })
          .get(0);
    }
  }

  private BucketSums sumSource(Side side, Reporter.Progress progress) throws IOException {
    Shard shard = side.shard();
    Buckets buckets = side.part.buckets();
    Sql settled =
        side.changed.equals(Sql.FALSE) || addsLateRows() ? Sql.TRUE : side.changed.isNotTrue();
    if (side.part.hashing() == Hashing.ON_SERVER) {
      return shard
          .database()
          .checksums()
          .sum(
              shard.selection().and(settled),
              side.hash,
              buckets,
              reading,
              context.attempt(progress));
    }
    BucketSums sums = new BucketSums(buckets);
    List<SourceSumsTask> tasks =
        RowFetcher.summing(
            shard,
            columns.hashed(),
            buckets.select(side.part.covered()).stream().map(settled::and).toList(),
            reading,
            buckets,
            side.hash);
    context.engine().run(tasks, reading.readers(), context.attempt(progress)).forEach(sums::addAll);
    return sums;
  }

  /**
   * The late rows have been fetched already, and the server is quicker if it need not look at each
   * stamp.
   */
  private boolean addsLateRows() {
    return !isSharded() && sides.get(0).isSummed();
  }

  private void addLateRows(SortedInput late) throws IOException {
    Side side = sides.get(0);
    try (SortedReader batches = late.batches(KeyRange.ALL);
        BucketSums.Adder adder = side.stored.adder()) {
      for (LazyBatch batch = batches.next(); batch != null; batch = batches.next()) {
        Batch rows = batch.rows();
        IntUnaryOperator bucket = side.part.buckets().of(rows);
        IntToLongFunction hashes =
            side.part.hashing() == Hashing.ON_SERVER
                ? rows.column(rows.schema().indexOf(RowFetcher.NOTE))::value
                : side.hash.of(rows);
        for (int row = 0; row < rows.size(); row++) {
          adder.add(bucket.applyAsInt(row), hashes.applyAsLong(row));
        }
      }
    }
  }

  private void sumStored(SortedInput late) throws IOException {
    List<StoredSumsTask.Side> plain =
        sides.stream()
            .map(
                side ->
                    new StoredSumsTask.Side(
                        side.part.buckets().withoutStatements(),
                        side.part.from(),
                        side.part.to(),
                        side.part.hashing(),
                        side.hash))
            .toList();
    for (StoredSumsTask.Result result :
        scratch.run(
            stored.ranges(List.of(), context.memory()).stream()
                .map(
                    range ->
                        new StoredSumsTask(
                            stored.near(range),
                            range,
                            late.within(range),
                            plain,
                            columns.compared()))
                .toList())) {
      counts.add(result.counts());
      for (int i = 0; i < sides.size(); i++) {
        sides.get(i).stored.addAll(result.sums().get(i));
      }
    }
  }
}
