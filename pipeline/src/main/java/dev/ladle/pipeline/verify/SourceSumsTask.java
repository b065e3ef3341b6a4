package dev.ladle.pipeline.verify;

import dev.ladle.common.run.Engine;
import dev.ladle.common.run.RunContext;
import dev.ladle.extractor.read.Extractor;
import dev.ladle.extractor.schema.RowMapping;
import dev.ladle.extractor.source.BucketSums;
import dev.ladle.extractor.source.Buckets;
import dev.ladle.extractor.source.ReadOptions;
import dev.ladle.extractor.source.ReadPlan;
import dev.ladle.extractor.source.RowHash;
import dev.ladle.extractor.source.SourceDatabase;
import dev.ladle.formats.dataset.Dataset;
import java.io.IOException;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.function.IntUnaryOperator;

/**
 * Reads some of the source's rows, adds up their hashes by bucket, and writes no file. A row that
 * comes twice after a lost connection only costs a fetch.
 *
 * @param reading for this task alone
 */
record SourceSumsTask(
    SourceDatabase database,
    ReadPlan.Task splits,
    RowMapping mapping,
    ReadOptions reading,
    Buckets buckets,
    RowHash hash)
    implements Engine.Task<List<BucketSums.Sum>> {
  @Override
  public List<BucketSums.Sum> run(Engine.Attempt attempt) throws IOException {
    BucketSums sums = new BucketSums(buckets);
    Dataset.Visitor adding =
        rows -> {
          IntUnaryOperator bucket = buckets.of(rows);
          IntToLongFunction hashes = hash.of(rows);
          try (BucketSums.Adder adder = sums.adder()) {
            for (int row = 0; row < rows.size(); row++) {
              adder.add(bucket.applyAsInt(row), hashes.applyAsLong(row));
            }
          }
        };
    new Extractor(database, reading, RunContext.serial(attempt.reporter()))
        .scan(new ReadPlan(List.of(splits), 0), mapping, () -> adding, attempt.progress());
    return sums.filled();
  }

  @Override
  public void unblock() {
    database.abortInterrupted();
  }
}
