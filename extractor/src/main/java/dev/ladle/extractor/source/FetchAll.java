package dev.ladle.extractor.source;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.run.Engine;
import dev.ladle.common.run.Reporter;
import dev.ladle.extractor.schema.RowMapping;
import dev.ladle.extractor.schema.Selection;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.Sql;
import java.io.IOException;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/**
 * Stands in where the server cannot hash rows as they are stored. Every bucket differs, so all rows
 * are fetched.
 */
public record FetchAll(Checksums statements) implements Checksums {
  @Override
  public boolean hashesOnServer() {
    return false;
  }

  @Override
  public RowHash hash(RowMapping mapping) {
    return new One();
  }

  private record One() implements RowHash {
    @Override
    public Sql sql() {
      return Sql.FALSE.asFlag();
    }

    @Override
    public IntToLongFunction of(Batch rows) {
      return row -> 1;
    }
  }

  @Override
  public Buckets rangeBuckets(List<SourceColumn> columns, Batch cuts) {
    return statements.rangeBuckets(columns, cuts);
  }

  @Override
  public Buckets hashBuckets(long rows, RowMapping key, List<Sql> splits) {
    return new Undivided(splits);
  }

  private record Undivided(List<Sql> splits) implements Buckets {
    @Override
    public int count() {
      return 1;
    }

    @Override
    public IntUnaryOperator of(Batch batch) {
      return row -> 0;
    }

    @Override
    public List<Sql> aggregate(Selection selection, String aggregates) {
      return List.of();
    }

    @Override
    public List<Sql> select(BitSet buckets) {
      return buckets.isEmpty() ? List.of() : splits;
    }

    @Override
    public Buckets slice(int from, int to) {
      return this;
    }
  }

  @Override
  public BucketSums sum(
      Selection rows, RowHash hash, Buckets buckets, ReadOptions options, Engine.Attempt attempt) {
    BucketSums sums = new BucketSums(buckets);
    IntStream.range(0, buckets.count()).forEach(bucket -> sums.add(bucket, 0, -1));
    return sums;
  }

  @Override
  public Sql select(Selection rows, RowMapping mapping, Sql integer) {
    return statements.select(rows, mapping, integer);
  }

  @Override
  public List<KeyMatch> matchKeys(Selection rows, RowMapping key, Batch asked, Reporter reporter)
      throws IOException {
    return statements.matchKeys(rows, key, asked, reporter);
  }

  @Override
  public List<Sql> keyConditions(RowMapping key, Batch asked) {
    return statements.keyConditions(key, asked);
  }
}
