package dev.ladle.extractor.mysql.checksum;

import static java.util.stream.Collectors.joining;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.Bytes;
import dev.ladle.extractor.schema.Selection;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.source.Buckets;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;
import java.util.zip.CRC32;

/**
 * Buckets by a hash of the key's bytes, for keys that MySQL orders otherwise than files do.
 *
 * @param splits conditions that cut the table into short reads, in MySQL's own order
 */
record HashBuckets(MySqlRowHash key, int count, List<Sql> splits) implements Buckets {
  private static final long ROWS_PER_BUCKET = 1024;
  // Every split returns a row for each bucket, which must stay far smaller than the split itself.
  private static final long MAX_BUCKETS = 4096;

  static HashBuckets forRows(long rows, MySqlRowHash key, List<Sql> splits) {
    return new HashBuckets(key, (int) Math.min(MAX_BUCKETS, rows / ROWS_PER_BUCKET + 1), splits);
  }

  private String sql() {
    return "CRC32(" + key.bytesSql() + ") % " + count;
  }

  @Override
  public IntUnaryOperator of(Batch rows) {
    IntFunction<Bytes> bytes = key.bytes(rows);
    CRC32 crc = new CRC32();
    return row -> {
      Bytes text = bytes.apply(row);
      crc.reset();
      crc.update(text.array(), 0, text.size());
      return (int) (crc.getValue() % count);
    };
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
}
