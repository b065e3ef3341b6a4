package dev.ladle.extractor.source;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.run.Engine;
import dev.ladle.common.run.Reporter;
import dev.ladle.extractor.schema.RowMapping;
import dev.ladle.extractor.schema.Selection;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.Sql;
import java.io.IOException;
import java.util.List;

/** Lets the server and Java hash rows alike, so that equal rows need not be fetched. */
public interface Checksums {
  /** The most keys for one call of {@link #matchKeys}. */
  int KEYS_AT_ONCE = 200;

  /**
   * The key at {@code row} matches the only row of {@code spelling}, which has the key's columns.
   */
  record KeyMatch(int row, Batch spelling) {}

  /** False if every bucket differs, whatever its rows are. */
  default boolean hashesOnServer() {
    return true;
  }

  /** Stored rows must have the types that {@code mapping} gives. */
  RowHash hash(RowMapping mapping);

  /**
   * The same for keys, where it may be weaker: a bucket's count differs already, unless it has
   * gained as many keys as it has lost.
   */
  default RowHash keyHash(RowMapping key) {
    return hash(key);
  }

  /** {@code cuts} has just these integer columns, ascends strictly and holds no NULL. */
  Buckets rangeBuckets(List<SourceColumn> columns, Batch cuts);

  /**
   * Divides keys that the server orders differently from files. {@code splits} keep reads short.
   */
  Buckets hashBuckets(long rows, RowMapping key, List<Sql> splits);

  /** Has the server add up its rows, in short statements that run in parallel and are retried. */
  BucketSums sum(
      Selection rows, RowHash hash, Buckets buckets, ReadOptions options, Engine.Attempt attempt)
      throws IOException;

  /** Selects the mapped columns, and then {@code integer}. */
  Sql select(Selection rows, RowMapping mapping, Sql integer);

  /** Finds the rows that the server's collations match to the keys in {@code asked}. */
  List<KeyMatch> matchKeys(Selection rows, RowMapping key, Batch asked, Reporter reporter)
      throws IOException;

  /** Returns, for each key, a condition that its row meets and that few others do. */
  List<Sql> keyConditions(RowMapping key, Batch asked);
}
