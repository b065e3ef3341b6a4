package dev.ladle.extractor.mysql.checksum;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.run.Engine;
import dev.ladle.common.run.Reporter;
import dev.ladle.extractor.jdbc.connection.JdbcPool;
import dev.ladle.extractor.jdbc.connection.JdbcSession;
import dev.ladle.extractor.mysql.read.SplitColumn;
import dev.ladle.extractor.mysql.types.MySqlSyntax;
import dev.ladle.extractor.schema.RowMapping;
import dev.ladle.extractor.schema.Selection;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.source.BucketSums;
import dev.ladle.extractor.source.Buckets;
import dev.ladle.extractor.source.Checksums;
import dev.ladle.extractor.source.ReadOptions;
import dev.ladle.extractor.source.RowHash;
import dev.ladle.extractor.split.RangeBuckets;
import java.io.IOException;
import java.util.List;

/** Computes checksums in MySQL. */
public record MySqlChecksums(JdbcPool database) implements Checksums {
  @Override
  public RowHash hash(RowMapping mapping) {
    CanonicalRow row = new CanonicalRow(mapping);
    return IntegerKeyHash.suits(mapping) ? new IntegerKeyHash(row) : new Sha256Hash(row);
  }

  @Override
  public RowHash keyHash(RowMapping key) {
    return OneIntegerHash.suits(key) ? new OneIntegerHash(key.columns().get(0)) : hash(key);
  }

  @Override
  public Buckets rangeBuckets(List<SourceColumn> columns, Batch cuts) {
    return new RangeBuckets(SplitColumn.ranges(columns), cuts);
  }

  @Override
  public Buckets hashBuckets(long rows, RowMapping key, List<Sql> splits) {
    return new CanonicalRow(key).buckets(rows, splits);
  }

  @Override
  public BucketSums sum(
      Selection rows, RowHash hash, Buckets buckets, ReadOptions options, Engine.Attempt attempt)
      throws IOException {
    return BucketSums.ofServer(
        rows,
        hash,
        buckets,
        options,
        attempt,
        statement ->
            database.retrying(
                attempt.reporter(), session -> session.list(statement, BucketSums.Sum::of)),
        JdbcSession::abortInterrupted);
  }

  @Override
  public Sql select(Selection rows, RowMapping mapping, Sql integer) {
    return rows.select(Sql.of(MySqlSyntax.selectList(mapping) + ", ").then(integer));
  }

  @Override
  public List<KeyMatch> matchKeys(Selection rows, RowMapping key, Batch asked, Reporter reporter)
      throws IOException {
    return new KeyLookup(database, rows, key, reporter).find(asked);
  }

  @Override
  public List<Sql> keyConditions(RowMapping key, Batch asked) {
    return KeyLookup.conditions(key, asked);
  }
}
