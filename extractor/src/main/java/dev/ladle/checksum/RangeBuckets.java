package dev.ladle.checksum;

import dev.ladle.extract.Ranges;
import dev.ladle.extract.Selection;
import dev.ladle.mysql.MySqlType;
import dev.ladle.mysql.Relation;
import dev.ladle.mysql.SourceColumn;
import dev.ladle.mysql.Sql;
import dev.ladle.rows.Batch;
import dev.ladle.rows.ColumnType;
import dev.ladle.rows.Key;
import dev.ladle.rows.Schema;
import dev.ladle.rows.ValuePrinter;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/** Ranges of a key's leading integers, which MySQL orders as files do and reads by index. */
public final class RangeBuckets implements Buckets {
  private final Batch cuts;
  private final List<Sql> ranges;

  /** {@code cuts} has just these columns, ascends strictly and holds no NULL. */
  public RangeBuckets(List<SourceColumn> columns, Batch cuts) {
    this.cuts = cuts;
    this.ranges =
        new Ranges(columns)
            .around(
                IntStream.range(0, cuts.size())
                    .mapToObj(
                        row ->
                            IntStream.range(0, columns.size())
                                .mapToObj(column -> ValuePrinter.show(cuts.column(column), row))
                                .toList())
                    .toList());
  }

  /** The longest start of the key that is made of integers and begins an index; often none. */
  public static List<SourceColumn> columnsFor(
      Relation relation, List<SourceColumn> key, Schema stored) {
    List<SourceColumn> integers =
        key.stream()
            .takeWhile(
                column -> {
                  ColumnType type = stored.type(stored.indexOf(column.name()));
                  return column.type().family() == MySqlType.Family.INTEGER
                      && (type.integerBits() > 0 || type.kind() == ColumnType.Kind.DECIMAL);
                })
            .toList();
    long longest =
        relation.indexes().stream()
            .mapToLong(
                index ->
                    IntStream.range(0, Math.min(integers.size(), index.columns().size()))
                        .takeWhile(
                            i -> index.columns().get(i).equalsIgnoreCase(integers.get(i).name()))
                        .count())
            .max()
            .orElse(0);
    return integers.subList(0, (int) longest);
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
