package dev.ladle.pipeline.verify;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.Key;
import dev.ladle.common.rows.Schema;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.SourceType;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.source.Buckets;
import dev.ladle.extractor.source.Checksums;
import dev.ladle.extractor.source.FetchAll;
import dev.ladle.extractor.source.ReadOptions;
import dev.ladle.pipeline.source.Shard;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Chooses each shard's buckets: ranges cut at stored keys where the key allows, else hashes. */
final class BucketPlanner {
  private static final long MOST_ROWS = 16_384;
  private static final long LEAST_ROWS = 256;
  private static final long MOST_BYTES = 32 << 20;
  private static final int WANTED_BUCKETS = 64;
  // Beyond this many buckets' worth under one cut, a range would be a long statement.
  private static final int MOST_REPEATS = 64;

  private final Shard shard;
  private final Hashing hashing;
  private final List<SourceColumn> leading;
  private final Batch cuts;
  private final Batch rowsAtCuts;
  private final long stride;
  private long rows;
  private int repeats;
  private boolean lopsided;

  private BucketPlanner(
      Shard shard, Hashing hashing, ComparedColumns columns, Schema key, long expectedRows) {
    this.shard = shard;
    this.hashing = hashing;
    leading = leadingIntegers(shard, columns.schema());
    cuts = new Batch(columns.select(Relation.names(leading)));
    rowsAtCuts = new Batch(key);
    stride =
        Math.min(
            Math.max(LEAST_ROWS, Math.min(MOST_ROWS, expectedRows / WANTED_BUCKETS)),
            MOST_BYTES / shard.relation().rowBytes() + 1);
  }

  /** {@code inTurns} asks for buckets that are the same on another night, or can be found again. */
  static List<ShardBuckets> plan(
      StoredRows stored,
      ComparedColumns columns,
      Function<Shard, Hashing> hashing,
      boolean inTurns,
      ReadOptions reading,
      ScratchSpace scratch)
      throws IOException {
    List<Shard> shards = columns.table().shards();
    List<BucketPlanner> planners =
        shards.stream()
            .map(
                shard ->
                    new BucketPlanner(
                        shard,
                        hashing.apply(shard),
                        columns,
                        stored.key(),
                        stored.rows() / shards.size()))
            .toList();
    boolean undivided =
        !inTurns && planners.stream().allMatch(planner -> planner.hashing == Hashing.NOWHERE);
    if (undivided) {
      return planners.stream()
          .map(planner -> planner.whole(stored.rows() / shards.size(), List.of(Sql.TRUE)))
          .toList();
    }
    List<Long> strides =
        planners.stream().map(planner -> planner.leading.isEmpty() ? 0 : planner.stride).toList();
    for (List<KeySampleTask.Sample> samples :
        scratch.run(
            stored.ranges(List.of(), scratch.context().memory()).stream()
                .map(range -> new KeySampleTask(stored.near(range), range, strides))
                .toList())) {
      IntStream.range(0, planners.size())
          .forEach(shard -> planners.get(shard).add(samples.get(shard)));
    }
    List<ShardBuckets> buckets = new ArrayList<>();
    for (BucketPlanner planner : planners) {
      buckets.add(planner.buckets(inTurns, reading));
    }
    return buckets;
  }

  private void add(KeySampleTask.Sample sample) {
    Batch keys = new Key(sample.keys().schema(), cuts.schema().names()).of(sample.keys());
    IntStream.range(0, sample.keys().size()).forEach(row -> cutAt(keys, sample.keys(), row));
    rows += sample.rows();
  }

  private void cutAt(Batch keys, Batch whole, int row) {
    if (IntStream.range(0, leading.size()).anyMatch(column -> keys.column(column).isNull(row))
        || (!cuts.isEmpty() && cuts.compareRows(cuts.size() - 1, keys, row) == 0)) {
      lopsided |= ++repeats > MOST_REPEATS;
    } else {
      repeats = 0;
      cuts.addRow(keys, row);
      rowsAtCuts.addRow(whole, row);
    }
  }

  private ShardBuckets buckets(boolean inTurns, ReadOptions reading) throws IOException {
    Checksums checksums = shard.database().checksums();
    if (!leading.isEmpty() && !lopsided) {
      return of(checksums.rangeBuckets(leading, cuts), rowsAtCuts, rows);
    }
    List<Sql> splits =
        shard.database().splitter(reading.readers(), 0).ranges(shard.selection(), shard.key());
    return Hashing.serverCan(shard, Relation.names(shard.key()))
        ? of(
            checksums.hashBuckets(
                inTurns ? Long.MAX_VALUE / 2 : rows,
                shard.mapping().withColumns(shard.key()),
                splits),
            null,
            rows)
        : whole(rows, splits);
  }

  private ShardBuckets whole(long stored, List<Sql> splits) {
    return of(
        new FetchAll(shard.database().checksums()).hashBuckets(stored, shard.mapping(), splits),
        null,
        stored);
  }

  private ShardBuckets of(Buckets buckets, @Nullable Batch borders, long stored) {
    return new ShardBuckets(
        shard, hashing, buckets, borders, leading.size(), stored, 0, buckets.count());
  }

  /** Returns the longest start of the key that is made of integers and begins an index. */
  private static List<SourceColumn> leadingIntegers(Shard shard, Schema stored) {
    List<SourceColumn> integers =
        shard.key().stream()
            .takeWhile(
                column -> {
                  ColumnType type = stored.type(stored.indexOf(column.name()));
                  return column.type().family() == SourceType.Family.INTEGER
                      && (type.integerBits() > 0 || type.kind() == ColumnType.Kind.DECIMAL);
                })
            .toList();
    long longest =
        shard.relation().indexes().stream()
            .mapToLong(
                index ->
                    IntStream.range(0, Math.min(integers.size(), index.columns().size()))
                        .takeWhile(
                            i -> index.columns().get(i).equalsIgnoreCase(integers.get(i).name()))
                        .count())
            .max()
            .orElse(0);
    return integers.subList(0, (int) longest);
  }
}
