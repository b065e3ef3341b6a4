package dev.ladle.extractor.mysql.checksum;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.Bytes;
import dev.ladle.extractor.schema.RowMapping;
import dev.ladle.extractor.schema.SourceType;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.source.RowHash;
import java.util.function.IntFunction;
import java.util.function.IntToLongFunction;
import java.util.zip.CRC32;

/**
 * 60 bits for a key of one or two integers, at a fraction of SHA-256's cost to MySQL.
 *
 * <p>One half comes from the key's digits, and the other from the same digits backwards. A CRC is
 * linear, so the sums over two sets of keys would often agree. Each half is therefore the CRC of a
 * CRC's decimal digits, since printing in decimal is not linear.
 */
record IntegerKeyHash(CanonicalRow canonical) implements RowHash {
  // MySQL builds the bytes twice, which for more columns costs as much as SHA-256 does.
  private static final int MOST_COLUMNS = 2;
  private static final int SHIFT = 28;

  static boolean suits(RowMapping mapping) {
    return mapping.columns().size() <= MOST_COLUMNS
        && mapping.columns().stream()
            .allMatch(column -> column.type().family() == SourceType.Family.INTEGER);
  }

  @Override
  public Sql sql() {
    return Sql.of(
        "CAST((CRC32(CRC32(%1$s)) << %2$s) ^ CRC32(CRC32(REVERSE(%1$s))) AS SIGNED)"
            .formatted(canonical.sql(), SHIFT));
  }

  @Override
  public IntToLongFunction of(Batch rows) {
    IntFunction<Bytes> bytes = canonical.of(rows);
    CRC32 crc = new CRC32();
    Bytes digits = new Bytes();
    return row -> {
      Bytes key = bytes.apply(row);
      long forwards = twice(key, crc, digits);
      reverse(key);
      return (forwards << SHIFT) ^ twice(key, crc, digits);
    };
  }

  private static long twice(Bytes key, CRC32 crc, Bytes digits) {
    digits.clear();
    CanonicalForm.printLong(CanonicalRow.crc(key, crc), digits);
    return CanonicalRow.crc(digits, crc);
  }

  private static void reverse(Bytes key) {
    byte[] array = key.array();
    for (int left = 0, right = key.size() - 1; left < right; left++, right--) {
      byte swapped = array[left];
      array[left] = array[right];
      array[right] = swapped;
    }
  }
}
