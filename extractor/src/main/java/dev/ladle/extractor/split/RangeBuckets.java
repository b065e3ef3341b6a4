package dev.ladle.extractor.split;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.Key;
import dev.ladle.common.rows.ValuePrinter;
import dev.ladle.common.rows.Vector;
import dev.ladle.extractor.schema.Selection;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.source.Buckets;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/**
 * Ranges of a key's leading integers, which the server orders as files do and reads by index.
 *
 * @param from the first bucket that its statements reach
 */
public record RangeBuckets(Batch cuts, List<Sql> ranges, int from, int to) implements Buckets {

  public RangeBuckets(Ranges columns, Batch cuts) {
    this(
        cuts,
        columns.around(
            IntStream.range(0, cuts.size())
                .mapToObj(row -> ValuePrinter.showAll(cuts, row))
                .toList()),
        0,
        cuts.size() + 1);
  }

  @Override
  public Buckets withoutStatements() {
    return new RangeBuckets(cuts, List.of(), 0, 0);
  }

  @Override
  public Buckets slice(int first, int end) {
    return new RangeBuckets(cuts, ranges, first, end);
  }

  @Override
  public int count() {
    return cuts.size() + 1;
  }

  @Override
  public IntUnaryOperator of(Batch rows) {
    Batch leading = new Key(rows.schema(), cuts.schema().names()).of(rows);
    int[] last = {0};
    if (cuts.schema().size() == 1 && cuts.schema().type(0).integerBits() > 0) {
      return ofLongs(leading.column(0));
    }
    return row -> {
      boolean ascends = last[0] == 0 || cuts.compareRows(last[0] - 1, leading, row) <= 0;
      last[0] = cuts.firstAfter(ascends ? last[0] : 0, cuts.size(), leading, row);
      return last[0];
    };
  }

  private IntUnaryOperator ofLongs(Vector keys) {
    long[] borders = cuts.column(0).values();
    int count = cuts.size();
    long[] values = keys.values();
    boolean[] nulls = keys.nulls();
    int[] last = {0};
    return row -> {
      long value = values[row];
      int bucket = last[0];
      if (nulls[row]) {
        return 0;
      }
      if ((bucket > 0 && value < borders[bucket - 1])
          || (bucket < count && value >= borders[bucket])) {
        int found = Arrays.binarySearch(borders, 0, count, value);
        last[0] = found >= 0 ? found + 1 : -found - 1;
      }
      return last[0];
    };
  }

  @Override
  public List<Sql> aggregate(Selection rows, String aggregates) {
    return IntStream.range(from, to)
        .mapToObj(bucket -> rows.and(ranges.get(bucket)).select(bucket + ", " + aggregates))
        .toList();
  }

  @Override
  public List<Sql> select(BitSet buckets) {
    return buckets.stream()
        .filter(bucket -> bucket >= from && bucket < to)
        .mapToObj(ranges::get)
        .toList();
  }
}
