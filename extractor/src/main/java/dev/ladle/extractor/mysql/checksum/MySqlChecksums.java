package dev.ladle.extractor.mysql.checksum;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.run.Engine;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Tasks;
import dev.ladle.extractor.mysql.connection.ConnectionPool;
import dev.ladle.extractor.mysql.connection.Retries;
import dev.ladle.extractor.mysql.connection.Session;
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
import dev.ladle.extractor.source.Throttle;
import java.io.IOException;
import java.util.List;

/** Computes checksums in MySQL. */
public record MySqlChecksums(ConnectionPool database) implements Checksums {
  @Override
  public RowHash hash(RowMapping mapping) {
    return new MySqlRowHash(mapping);
  }

  @Override
  public Buckets rangeBuckets(List<SourceColumn> columns, Batch cuts) {
    return new RangeBuckets(columns, cuts);
  }

  @Override
  public Buckets hashBuckets(long rows, RowMapping key, List<Sql> splits) {
    return HashBuckets.forRows(rows, new MySqlRowHash(key), splits);
  }

  @Override
  public BucketSums sum(
      Selection rows, RowHash hash, Buckets buckets, ReadOptions options, Engine.Attempt attempt)
      throws IOException {
    record Row(int bucket, long count, long hashes) {}
    BucketSums sums = new BucketSums(buckets);
    Throttle throttle = new Throttle(options.maxRowsPerSecond());
    Tasks.run(
        buckets.aggregate(rows, "COUNT(*), COALESCE(SUM(" + hash.sql().text() + "), 0)"),
        options.readers(),
        statement -> {
          List<Row> result =
              Retries.run(
                  database,
                  attempt.reporter(),
                  session ->
                      session.list(
                          statement,
                          row ->
                              new Row(
                                  row.getInt(1),
                                  row.getLong(2),
                                  row.getBigDecimal(3).longValue())));
          result.forEach(row -> sums.add(row.bucket, row.count, row.hashes));
          long scanned = result.stream().mapToLong(Row::count).sum();
          attempt.advance(scanned);
          throttle.pass(scanned);
          return scanned;
        },
        Session::abortInterrupted);
    return sums;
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
