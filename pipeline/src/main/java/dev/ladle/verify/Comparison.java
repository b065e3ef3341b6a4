package dev.ladle.verify;

import dev.ladle.checksum.Buckets;
import dev.ladle.checksum.RowHash;
import dev.ladle.checksum.Sums;
import dev.ladle.extract.Planner;
import dev.ladle.extract.ReadOptions;
import dev.ladle.extract.Selection;
import dev.ladle.merge.Base;
import dev.ladle.mysql.Sql;
import dev.ladle.partition.Dataset;
import dev.ladle.rows.Projection;
import dev.ladle.rows.Schema;
import dev.ladle.run.Engine;
import dev.ladle.run.Remedy;
import dev.ladle.run.Reporter;
import dev.ladle.run.Tasks;
import dev.ladle.sort.Cursor;
import dev.ladle.sort.KeyRange;
import dev.ladle.sort.Sorted;
import dev.ladle.table.Shard;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/**
 * One comparison of a snapshot with MySQL. Rows with a late stamp are set aside, both sides sum the
 * hashes of the rest by bucket, and the buckets whose sums differ are fetched. Only their rows can
 * show a difference, so a write during the comparison causes at worst a fetch.
 */
final class Comparison {
  private static final String REPEATED =
      " in MySQL. "
          + Remedy.firstOffered("Choose a --merge-key that is unique, or remove", "Remove")
          + " one of the rows.";

  /** One shard's part. {@code changed} selects the rows to set aside. */
  private record Side(Shard shard, Buckets buckets, RowHash hash, Sql changed, Sums stored) {}

  private final Base snapshot;
  private final Columns columns;
  private final ReadOptions reading;
  private final Scratch scratch;
  private final Reporter reporter;
  private final StoredRows stored;
  private final List<Side> sides = new ArrayList<>();
  private final Tally tally = new Tally();

  Comparison(
      Base snapshot, Columns columns, ReadOptions reading, Scratch scratch, Reporter reporter)
      throws IOException {
    this.snapshot = snapshot;
    this.columns = columns;
    this.reading = reading;
    this.scratch = scratch;
    this.reporter = reporter;
    this.stored = new StoredRows(snapshot, columns, scratch);
  }

  StoredRows stored() {
    return stored;
  }

  /** May be called once. */
  Tally run(Changed changed, Findings findings) throws IOException {
    for (Buckets buckets : BucketPlanner.plan(stored, columns, reading)) {
      Shard shard = columns.table().shards().get(sides.size());
      sides.add(
          new Side(shard, buckets, columns.hash(shard), changed.in(shard), new Sums(buckets)));
    }
    Sorted late = fetchLate();
    List<Sums> source = sumBothSides(late);
    Fetcher fetcher =
        new Fetcher(columns, columns.table().schema().names(), reading, scratch, reporter);
    List<RowComparison.Suspects> suspects = new ArrayList<>();
    for (Side side : sides) {
      Sums sums = source.get(suspects.size());
      BitSet differing = sums.differingFrom(side.stored);
      suspects.add(new RowComparison.Suspects(side.buckets, differing));
      fetcher.read(
          side.shard,
          side.buckets.select(differing),
          Sql.of("IF(").then(side.changed).then(", 1, 0)"),
          sums.rowsIn(differing));
    }
    if (suspects.stream().anyMatch(each -> !each.differing().isEmpty())) {
      Dataset fetched = fetcher.finish();
      tally.fetched.add(fetched.rows());
      Schema schema = Projection.union(stored.schema(), columns.table().schema(), "MySQL");
      if (snapshot.merging().deleteWhen() != null) {
        schema = columns.schema();
      }
      try (Cursor rows = sort(fetched, schema).cursor(KeyRange.ALL);
          Cursor setAside = late.cursor(KeyRange.ALL)) {
        new RowComparison(snapshot, columns, rows, setAside, tally, findings).run(stored, suspects);
      }
    }
    return tally;
  }

  private Sorted sort(Dataset fetched, Schema schema) throws IOException {
    return scratch.sort(
        fetched, stored.ordering(Projection.union(schema, fetched.schema(), "MySQL"), REPEATED));
  }

  /** The keys and hashes of the rows with a late stamp. */
  private Sorted fetchLate() throws IOException {
    Fetcher fetcher = new Fetcher(columns, columns.key(), reading, scratch, reporter);
    for (Side side : sides) {
      if (!side.changed.equals(Sql.FALSE)) {
        Shard shard = side.shard;
        Selection late = shard.selection().and(side.changed);
        List<Sql> ranges =
            new Planner(shard.database(), reading.readers()).ranges(late, shard.key());
        fetcher.read(
            shard,
            ranges.stream().map(side.changed::and).toList(),
            Sql.of(side.hash.sql()),
            late.estimate(shard.database()));
      }
    }
    Sorted late = sort(fetcher.finish(), columns.select(columns.key()));
    tally.changed.add(late.rows());
    return late;
  }

  /** Returns MySQL's sums, which it works out while the snapshot's are. */
  private List<Sums> sumBothSides(Sorted late) throws IOException {
    try (Reporter.Progress progress =
        reporter.progress("Comparing " + columns.table().source().table(), stored.rows())) {
      return Tasks.run(
              List.of(true, false),
              2,
              inMySql -> {
                if (inMySql) {
                  return sumSource(Engine.Attempt.only(progress, reporter));
                }
                Tasks.run(
                    stored.ranges(), Scratch.SIZING.threads(), range -> sumStored(range, late));
                return List.<Sums>of();
              })
          .get(0);
    }
  }

  private List<Sums> sumSource(Engine.Attempt attempt) throws IOException {
    List<Sums> sums = new ArrayList<>();
    for (Side side : sides) {
      Selection settled =
          side.shard
              .selection()
              .and(side.changed.equals(Sql.FALSE) ? Sql.TRUE : side.changed.isNotTrue());
      sums.add(Sums.ask(side.shard.database(), settled, side.hash, side.buckets, reading, attempt));
    }
    return sums;
  }

  private KeyRange sumStored(KeyRange range, Sorted late) throws IOException {
    try (Cursor setAside = late.within(range).cursor(range)) {
      stored.scan(range, stretch -> sum(stretch, setAside));
    }
    return range;
  }

  private void sum(StoredRows.Stretch stretch, Cursor setAside) throws IOException {
    if (stretch.shard() == StoredRows.UNKNOWN_SHARD) {
      long current =
          IntStream.range(stretch.from(), stretch.to())
              .filter(row -> stretch.states().apply(row) != StoredRows.State.PAST)
              .count();
      tally.stored.add(current);
      tally.unasked.add(current);
      return;
    }
    Side side = sides.get(stretch.shard());
    IntUnaryOperator bucket = side.buckets.of(stretch.rows());
    IntToLongFunction hash = side.hash.of(stretch.rows());
    int lateHash = setAside.rows().schema().indexOf(Fetcher.NOTE);
    long current = 0;
    for (int row = stretch.from(); row < stretch.to(); row++) {
      StoredRows.State state = stretch.states().apply(row);
      if (state == StoredRows.State.PAST) {
        continue;
      }
      current++;
      if (setAside.seek(stretch.keys(), row)) {
        if (state == StoredRows.State.LIVE
            && setAside.rows().column(lateHash).value(setAside.row()) == hash.applyAsLong(row)) {
          tally.changed.decrement();
        }
      } else if (state == StoredRows.State.MARKED) {
        tally.marked.increment();
      } else {
        side.stored.add(bucket.applyAsInt(row), 1, hash.applyAsLong(row));
      }
    }
    tally.stored.add(current);
  }
}
