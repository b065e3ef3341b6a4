package dev.ladle.extractor.mysql.checksum;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.Bytes;
import dev.ladle.common.rows.LittleEndian;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.source.RowHash;
import java.security.MessageDigest;
import java.util.function.IntFunction;
import java.util.function.IntToLongFunction;

/** The first 60 bits of a row's SHA-256. MySQL 9 has no MD5, and sums of CRCs collide. */
record Sha256Hash(CanonicalRow canonical) implements RowHash {
  private static final int HEX_DIGITS = 15;

  @Override
  public Sql sql() {
    return Sql.of(
        "CAST(CONV(LEFT(SHA2("
            + canonical.sql()
            + ", 256), "
            + HEX_DIGITS
            + "), 16, 10) AS SIGNED)");
  }

  @Override
  public IntToLongFunction of(Batch rows) {
    IntFunction<Bytes> bytes = canonical.of(rows);
    MessageDigest digest = RowHash.sha256();
    return row -> {
      Bytes text = bytes.apply(row);
      digest.update(text.array(), 0, text.size());
      return Long.reverseBytes(LittleEndian.getLong(digest.digest(), 0))
          >>> (Long.SIZE - 4 * HEX_DIGITS);
    };
  }
}
