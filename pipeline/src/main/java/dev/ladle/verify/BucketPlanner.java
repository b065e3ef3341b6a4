package dev.ladle.verify;

import dev.ladle.checksum.Buckets;
import dev.ladle.checksum.HashBuckets;
import dev.ladle.checksum.RangeBuckets;
import dev.ladle.checksum.RowHash;
import dev.ladle.extract.Planner;
import dev.ladle.extract.ReadOptions;
import dev.ladle.mysql.Relation;
import dev.ladle.mysql.SourceColumn;
import dev.ladle.rows.Batch;
import dev.ladle.rows.Key;
import dev.ladle.table.Shard;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Chooses each shard's buckets: ranges cut at stored keys where the key allows, else hashes. */
final class BucketPlanner {
  private static final long MOST_ROWS = 16_384;
  private static final long LEAST_ROWS = 256;
  private static final long MOST_BYTES = 32 << 20;
  private static final int WANTED_BUCKETS = 64;
  // Beyond this many buckets' worth under one cut, a range would be a long statement.
  private static final int MOST_REPEATS = 64;

  private final Shard shard;
  private final List<SourceColumn> leading;
  private final Batch cuts;
  private final long stride;
  private long rows;
  private int repeats;
  private boolean lopsided;

  private BucketPlanner(Shard shard, Columns columns, long expectedRows) {
    this.shard = shard;
    leading = RangeBuckets.columnsFor(shard.relation(), shard.key(), columns.schema());
    cuts = new Batch(columns.select(Relation.names(leading)));
    stride =
        Math.min(
            Math.max(LEAST_ROWS, Math.min(MOST_ROWS, expectedRows / WANTED_BUCKETS)),
            MOST_BYTES / shard.relation().rowBytes() + 1);
  }

  static List<Buckets> plan(StoredRows stored, Columns columns, ReadOptions reading)
      throws IOException {
    List<Shard> shards = columns.table().shards();
    List<BucketPlanner> planners =
        shards.stream()
            .map(shard -> new BucketPlanner(shard, columns, stored.rows() / shards.size()))
            .toList();
    stored.scanKeys(
        stretch -> {
          if (stretch.shard() != StoredRows.UNKNOWN_SHARD) {
            planners.get(stretch.shard()).sample(stretch);
          }
        });
    List<Buckets> buckets = new ArrayList<>();
    for (BucketPlanner planner : planners) {
      buckets.add(planner.buckets(reading));
    }
    return buckets;
  }

  private void sample(StoredRows.Stretch stretch) {
    if (!leading.isEmpty()) {
      Batch keys = new Key(stretch.keys().schema(), cuts.schema().names()).of(stretch.keys());
      for (long row = stretch.from() + stride - 1 - rows % stride;
          row < stretch.to();
          row += stride) {
        cutAt(keys, (int) row);
      }
    }
    rows += stretch.to() - stretch.from();
  }

  private void cutAt(Batch keys, int row) {
    if (IntStream.range(0, leading.size()).anyMatch(column -> keys.column(column).isNull(row))
        || (!cuts.isEmpty() && cuts.compareRows(cuts.size() - 1, keys, row) == 0)) {
      lopsided |= ++repeats > MOST_REPEATS;
    } else {
      repeats = 0;
      cuts.addRow(keys, row);
    }
  }

  private Buckets buckets(ReadOptions reading) throws IOException {
    return !leading.isEmpty() && !lopsided
        ? new RangeBuckets(leading, cuts)
        : HashBuckets.forRows(
            rows,
            new RowHash(shard.mapping().withColumns(shard.key())),
            new Planner(shard.database(), reading.readers())
                .ranges(shard.selection(), shard.key()));
  }
}
