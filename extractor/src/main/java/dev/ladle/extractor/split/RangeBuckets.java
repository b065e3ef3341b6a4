package dev.ladle.extractor.split;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.Key;
import dev.ladle.common.rows.ValuePrinter;
import dev.ladle.extractor.schema.Selection;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.source.Buckets;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/** Ranges of a key's leading integers, which the server orders as files do and reads by index. */
public final class RangeBuckets implements Buckets {
  private final Batch cuts;
  private final List<Sql> ranges;

  public RangeBuckets(Ranges columns, Batch cuts) {
    this.cuts = cuts;
    this.ranges =
        columns.around(
            IntStream.range(0, cuts.size())
                .mapToObj(
                    row ->
                        IntStream.range(0, cuts.schema().size())
                            .mapToObj(column -> ValuePrinter.show(cuts.column(column), row))
                            .toList())
                .toList());
  }

  @Override
  public int count() {
    return ranges.size();
  }

  @Override
  public IntUnaryOperator of(Batch rows) {
    Batch leading = new Key(rows.schema(), cuts.schema().names()).of(rows);
    int[] last = {0};
    return row -> {
      last[0] = cuts.firstAfter(last[0], cuts.size(), leading, row);
      return last[0];
    };
  }

  @Override
  public List<Sql> aggregate(Selection rows, String aggregates) {
    return IntStream.range(0, count())
        .mapToObj(bucket -> rows.and(ranges.get(bucket)).select(bucket + ", " + aggregates))
        .toList();
  }

  @Override
  public List<Sql> select(BitSet buckets) {
    return buckets.stream().mapToObj(ranges::get).toList();
  }
}
