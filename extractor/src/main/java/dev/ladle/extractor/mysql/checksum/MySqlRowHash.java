package dev.ladle.extractor.mysql.checksum;

import static java.util.stream.Collectors.joining;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.Bytes;
import dev.ladle.common.rows.LittleEndian;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.rows.Vector;
import dev.ladle.extractor.schema.RowMapping;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.source.RowHash;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;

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

  static MessageDigest sha256() {
    try {
      return MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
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
    MessageDigest digest = sha256();
    return row -> {
      Bytes text = bytes.apply(row);
      digest.update(text.array(), 0, text.size());
      return Long.reverseBytes(LittleEndian.getLong(digest.digest(), 0))
          >>> (Long.SIZE - 4 * HEX_DIGITS);
    };
  }

  String bytesSql() {
    return forms.stream()
        .map(CanonicalForm::sql)
        .collect(joining(", ", "CONCAT_WS(_binary',', ", ")"));
  }

  /** Each call overwrites the bytes of the last. */
  IntFunction<Bytes> bytes(Batch rows) {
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
}
