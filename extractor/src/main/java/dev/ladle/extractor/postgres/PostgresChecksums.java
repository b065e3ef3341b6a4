package dev.ladle.extractor.postgres;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.run.Engine;
import dev.ladle.extractor.jdbc.connection.JdbcPool;
import dev.ladle.extractor.jdbc.connection.JdbcSession;
import dev.ladle.extractor.jdbc.read.JdbcChecksums;
import dev.ladle.extractor.postgres.types.PostgresType;
import dev.ladle.extractor.schema.RowMapping;
import dev.ladle.extractor.schema.Selection;
import dev.ladle.extractor.schema.SourceType;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.source.BucketSums;
import dev.ladle.extractor.source.Buckets;
import dev.ladle.extractor.source.ReadOptions;
import dev.ladle.extractor.source.RowHash;
import dev.ladle.extractor.source.SourceDatabase;
import dev.ladle.extractor.split.HashBuckets;
import java.io.IOException;
import java.util.List;
import java.util.function.IntToLongFunction;

/** Computes checksums in PostgreSQL. */
final class PostgresChecksums extends JdbcChecksums {
  PostgresChecksums(JdbcPool database, SourceDatabase source, PostgresSplitter splitter) {
    super(database, source, splitter);
  }

  @Override
  public boolean hashesOnServer() {
    return true;
  }

  @Override
  public RowHash hash(RowMapping mapping) {
    return new PostgresRowHash(mapping);
  }

  @Override
  public Buckets hashBuckets(long rows, RowMapping key, List<Sql> splits) {
    return HashBuckets.forRows(rows, new Unsigned(hash(key)), splits);
  }

  private record Unsigned(RowHash signed) implements RowHash {
    @Override
    public Sql sql() {
      return Sql.of("(" + signed.sql().text() + " & " + Long.MAX_VALUE + ")");
    }

    @Override
    public IntToLongFunction of(Batch rows) {
      IntToLongFunction hashes = signed.of(rows);
      return row -> hashes.applyAsLong(row) & Long.MAX_VALUE;
    }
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
                attempt.reporter(), session -> session.list(statement, 0, BucketSums.Sum::of)),
        JdbcSession::abortInterrupted);
  }

  @Override
  public Sql select(Selection rows, RowMapping mapping, Sql integer) {
    return super.select(rows, mapping, Sql.of("CAST(").then(integer).then(" AS int8)"));
  }

  // An enum would refuse a label that it no longer has, and some types have no equality.

  @Override
  protected boolean isComparable(SourceType text) {
    return super.isComparable(text)
        || PostgresType.hasSeveralSpellings(text)
        || text.declared().matches("other (uuid|(.*\\.)?citext)");
  }
}
