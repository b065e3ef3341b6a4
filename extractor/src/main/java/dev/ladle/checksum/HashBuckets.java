package dev.ladle.checksum;

import static java.util.stream.Collectors.joining;

import dev.ladle.extract.Selection;
import dev.ladle.mysql.Sql;
import dev.ladle.rows.Batch;
import dev.ladle.rows.Bytes;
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
public record HashBuckets(RowHash key, int count, List<Sql> splits) implements Buckets {
  private static final long ROWS_PER_BUCKET = 1024;
  // Every split reports on every bucket, which must stay far less than the split's own bytes.
  private static final long MAX_BUCKETS = 4096;

  public static HashBuckets forRows(long rows, RowHash key, List<Sql> splits) {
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
