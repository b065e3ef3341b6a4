package dev.ladle.extractor.mysql.read;

import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Conditions on tuples of columns. Neighbouring ranges share no row and miss none; NULL is least.
 */
public final class Ranges {
  private final List<SplitColumn> columns;

  public Ranges(List<SourceColumn> columns) {
    this.columns = columns.stream().map(SplitColumn::of).toList();
  }

  /**
   * Returns one more range than there are cuts, which must ascend. The outer two ranges are open.
   */
  public List<Sql> around(List<List<String>> cuts) {
    return IntStream.rangeClosed(0, cuts.size())
        .mapToObj(
            i -> between(i == 0 ? null : cuts.get(i - 1), i == cuts.size() ? null : cuts.get(i)))
        .toList();
  }

  /** Returns the range {@code [from, to)}. A null bound is open. */
  public Sql between(@Nullable List<String> from, @Nullable List<String> to) {
    return (from == null ? Sql.TRUE : above(from, 0, ">="))
        .and(to == null ? Sql.TRUE : below(to, 0));
  }

  Sql after(List<String> cut) {
    return above(cut, 0, ">");
  }

  // The comparison is spelled out, because MySQL uses no index for (a, b) >= (?, ?).
  private Sql above(List<String> cut, int position, String lastOperator) {
    SplitColumn column = columns.get(position);
    String value = cut.get(position);
    return position == columns.size() - 1
        ? column.compare(lastOperator, value)
        : column
            .compare(">", value)
            .or(column.compare("=", value).and(above(cut, position + 1, lastOperator)));
  }

  private Sql below(List<String> cut, int position) {
    SplitColumn column = columns.get(position);
    List<Sql> ways = new ArrayList<>(List.of(column.compare("<", cut.get(position))));
    if (column.source().nullable()) {
      ways.add(Sql.of(column.compared() + " IS NULL"));
    }
    if (position < columns.size() - 1) {
      ways.add(column.compare("=", cut.get(position)).and(below(cut, position + 1)));
    }
    return ways.size() == 1 ? ways.get(0) : Sql.any(ways);
  }
}
