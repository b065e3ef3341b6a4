package dev.ladle.extractor.mysql.checksum;

import static java.util.stream.Collectors.joining;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.Bytes;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.rows.Vector;
import dev.ladle.extractor.schema.RowMapping;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.source.Buckets;
import dev.ladle.extractor.source.RowHash;
import dev.ladle.extractor.split.HashBuckets;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import java.util.zip.CRC32;

/** Some columns of a row as one string of bytes, which MySQL and Java make alike. */
record CanonicalRow(RowMapping mapping) {
  private List<CanonicalForm> forms() {
    Schema schema = mapping.schema();
    return IntStream.range(0, schema.size())
        .mapToObj(i -> CanonicalForm.of(mapping.columns().get(i), schema.type(i), mapping.style()))
        .toList();
  }

  String sql() {
    return forms().stream()
        .map(CanonicalForm::sql)
        .collect(
            joining(
                ", ", "CONCAT_WS(" + CanonicalForm.byteSql(CanonicalForm.SEPARATOR) + ", ", ")"));
  }

  /** Each call overwrites the bytes of the last. */
  IntFunction<Bytes> of(Batch rows) {
    Vector[] columns =
        mapping.schema().names().stream()
            .map(name -> rows.column(rows.schema().indexOf(name)))
            .toArray(Vector[]::new);
    CanonicalForm.Printer[] printers =
        forms().stream().map(CanonicalForm::printer).toArray(CanonicalForm.Printer[]::new);
    Bytes text = new Bytes();
    return row -> {
      text.clear();
      for (int i = 0; i < columns.length; i++) {
        if (columns[i].isNull(row)) {
          text.add(CanonicalForm.NULL);
        } else {
          printers[i].print(columns[i], row, text);
        }
        text.add(CanonicalForm.SEPARATOR);
      }
      text.truncate(text.size() - 1);
      return text;
    };
  }

  /** Buckets by a CRC of the bytes, which is cheaper than the hash. */
  Buckets buckets(long rows, List<Sql> splits) {
    return HashBuckets.forRows(rows, new Crc(this), splits);
  }

  private record Crc(CanonicalRow canonical) implements RowHash {
    @Override
    public Sql sql() {
      return Sql.of("CRC32(" + canonical.sql() + ")");
    }

    @Override
    public IntToLongFunction of(Batch rows) {
      IntFunction<Bytes> bytes = canonical.of(rows);
      CRC32 crc = new CRC32();
      return row -> crc(bytes.apply(row), crc);
    }
  }

  /** Returns what MySQL's CRC32 does. */
  static long crc(Bytes bytes, CRC32 crc) {
    crc.reset();
    crc.update(bytes.array(), 0, bytes.size());
    return crc.getValue();
  }
}
