package dev.ladle.extractor.split;

import static java.util.stream.Collectors.joining;

import dev.ladle.common.rows.Batch;
import dev.ladle.extractor.schema.Selection;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.source.Buckets;
import dev.ladle.extractor.source.RowHash;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.function.IntUnaryOperator;

/**
 * Buckets by a hash of the key, for keys that the server orders otherwise than files do.
 *
 * @param hash is never negative
 * @param splits conditions that cut the table into short reads, in the server's own order
 */
public record HashBuckets(RowHash hash, int count, List<Sql> splits) implements Buckets {
  private static final long ROWS_PER_BUCKET = 1024;
  // Every split returns a row for each bucket, which must stay far smaller than the split itself.
  private static final long MAX_BUCKETS = 4096;

  public static HashBuckets forRows(long rows, RowHash hash, List<Sql> splits) {
    return new HashBuckets(hash, (int) Math.min(MAX_BUCKETS, rows / ROWS_PER_BUCKET + 1), splits);
  }

  @Override
  public Buckets slice(int from, int to) {
    Sql within =
        to - from == count ? Sql.TRUE : Sql.of(sql() + " BETWEEN " + from + " AND " + (to - 1));
    return new HashBuckets(hash, count, splits.stream().map(split -> split.and(within)).toList());
  }

  private String sql() {
    return hash.sql().text() + " % " + count;
  }

  @Override
  public IntUnaryOperator of(Batch rows) {
    IntToLongFunction hashes = hash.of(rows);
    return row -> (int) (hashes.applyAsLong(row) % count);
  }

  @Override
  public List<Sql> aggregate(Selection rows, String aggregates) {
    return splits.stream()
        .map(split -> rows.and(split).select(sql() + ", " + aggregates).then(" GROUP BY 1"))
        .toList();
  }

  @Override
  public List<Sql> select(BitSet buckets) {
    Sql chosen =
        buckets.cardinality() == count
            ? Sql.TRUE
            : Sql.of(
                buckets.stream()
                    .mapToObj(Integer::toString)
                    .collect(joining(", ", sql() + " IN (", ")")));
    return buckets.isEmpty() ? List.of() : splits.stream().map(split -> split.and(chosen)).toList();
  }

  @Override
  public Buckets withoutStatements() {
    return new HashBuckets(hash, count, List.of());
  }
}
