package dev.ladle.extractor.mysql.checksum;

import static java.util.stream.Collectors.joining;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.Bytes;
import dev.ladle.common.rows.LittleEndian;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.rows.Vector;
import dev.ladle.extractor.schema.RowMapping;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.source.Buckets;
import dev.ladle.extractor.source.RowHash;
import dev.ladle.extractor.split.HashBuckets;
import java.security.MessageDigest;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import java.util.zip.CRC32;

/** Hashes of some columns, as SQL for MySQL's rows and as code for stored ones. */
final class MySqlRowHash implements RowHash {
  private static final int HEX_DIGITS = 15;

  private final List<String> names;
  private final List<CanonicalForm> forms;

  MySqlRowHash(RowMapping mapping) {
    Schema schema = mapping.schema();
    names = schema.names();
    forms =
        IntStream.range(0, schema.size())
            .mapToObj(
                i -> CanonicalForm.of(mapping.columns().get(i), schema.type(i), mapping.style()))
            .toList();
  }

  /** Returns the first 60 bits of a row's SHA-256. MySQL 9 has no MD5, and sums of CRCs collide. */
  @Override
  public Sql sql() {
    return Sql.of(
        "CAST(CONV(LEFT(SHA2(" + bytesSql() + ", 256), " + HEX_DIGITS + "), 16, 10) AS SIGNED)");
  }

  @Override
  public IntToLongFunction of(Batch rows) {
    IntFunction<Bytes> bytes = bytes(rows);
    MessageDigest digest = RowHash.sha256();
    return row -> {
      Bytes text = bytes.apply(row);
      digest.update(text.array(), 0, text.size());
      return Long.reverseBytes(LittleEndian.getLong(digest.digest(), 0))
          >>> (Long.SIZE - 4 * HEX_DIGITS);
    };
  }

  private String bytesSql() {
    return forms.stream()
        .map(CanonicalForm::sql)
        .collect(joining(", ", "CONCAT_WS(_binary',', ", ")"));
  }

  /** Each call overwrites the bytes of the last. */
  private IntFunction<Bytes> bytes(Batch rows) {
    Vector[] columns =
        names.stream().map(name -> rows.column(rows.schema().indexOf(name))).toArray(Vector[]::new);
    CanonicalForm.Printer[] printers =
        forms.stream().map(CanonicalForm::printer).toArray(CanonicalForm.Printer[]::new);
    Bytes text = new Bytes();
    return row -> {
      text.clear();
      for (int i = 0; i < columns.length; i++) {
        if (!columns[i].isNull(row)) {
          printers[i].print(columns[i], row, text);
        }
        text.add(',');
      }
      text.truncate(text.size() - 1);
      return text;
    };
  }

  /** Buckets by a CRC of the bytes, which is cheaper than the hash. */
  Buckets buckets(long rows, List<Sql> splits) {
    return HashBuckets.forRows(
        rows,
        "CRC32(" + bytesSql() + ")",
        batch -> {
          IntFunction<Bytes> bytes = bytes(batch);
          CRC32 crc = new CRC32();
          return row -> {
            Bytes text = bytes.apply(row);
            crc.reset();
            crc.update(text.array(), 0, text.size());
            return crc.getValue();
          };
        },
        splits);
  }
}
