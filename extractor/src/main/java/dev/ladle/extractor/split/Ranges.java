package dev.ladle.extractor.split;

import dev.ladle.extractor.schema.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Conditions on tuples of columns. Neighbouring ranges share no row and miss none; NULL is least.
 *
 * @param narrowed whether to spell out what the two bounds say of the leading columns, for planners
 *     that do not derive it
 */
public record Ranges(List<? extends Column> columns, boolean narrowed) {
  /** A column that the server compares with cut points. */
  public interface Column {
    Sql compare(String operator, String cut);

    /** Returns empty if it cannot be NULL. */
    Optional<Sql> isNull();
  }

  /**
   * Returns one more range than there are cuts, which must ascend. The outer two ranges are open.
   */
  public List<Sql> around(List<List<String>> cuts) {
    return IntStream.rangeClosed(0, cuts.size())
        .mapToObj(
            i -> between(i == 0 ? null : cuts.get(i - 1), i == cuts.size() ? null : cuts.get(i), 0))
        .toList();
  }

  /** Returns the range {@code [from, to)}. A null bound is open. */
  private Sql between(@Nullable List<String> from, @Nullable List<String> to, int position) {
    Sql range =
        (from == null ? Sql.TRUE : above(from, position, ">="))
            .and(to == null ? Sql.TRUE : below(to, position));
    if (!narrowed || from == null || to == null || position == columns.size() - 1) {
      return range;
    }
    Column column = columns.get(position);
    return from.get(position).equals(to.get(position))
        ? column.compare("=", from.get(position)).and(between(from, to, position + 1))
        : column
            .compare(">=", from.get(position))
            .and(column.compare("<=", to.get(position)))
            .and(range);
  }

  public Sql after(List<String> cut) {
    return above(cut, 0, ">");
  }

  // The comparison is spelled out, because few servers use an index for (a, b) >= (?, ?).

  private Sql above(List<String> cut, int position, String lastOperator) {
    Column column = columns.get(position);
    String value = cut.get(position);
    return position == columns.size() - 1
        ? column.compare(lastOperator, value)
        : column
            .compare(">", value)
            .or(column.compare("=", value).and(above(cut, position + 1, lastOperator)));
  }

  private Sql below(List<String> cut, int position) {
    Column column = columns.get(position);
    List<Sql> ways = new ArrayList<>(List.of(column.compare("<", cut.get(position))));
    column.isNull().ifPresent(ways::add);
    if (position < columns.size() - 1) {
      ways.add(column.compare("=", cut.get(position)).and(below(cut, position + 1)));
    }
    return ways.size() == 1 ? ways.get(0) : Sql.any(ways);
  }
}
