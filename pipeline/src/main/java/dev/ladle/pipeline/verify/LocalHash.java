package dev.ladle.pipeline.verify;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.RowHasher;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.source.RowHash;
import java.util.List;
import java.util.function.IntToLongFunction;

/** A hash that only Java works out, for rows that are sent to be hashed here. */
record LocalHash(List<String> columns) implements RowHash {
  @Override
  public Sql sql() {
    return Sql.FALSE.asFlag();
  }

  @Override
  public IntToLongFunction of(Batch rows) {
    long[] hashes = RowHasher.hash(rows, columns);
    return row -> hashes[row];
  }
}
