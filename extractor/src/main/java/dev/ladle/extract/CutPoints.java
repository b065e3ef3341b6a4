package dev.ladle.extract;

import static java.util.stream.Collectors.joining;

import dev.ladle.mysql.Database;
import dev.ladle.mysql.MySqlType;
import dev.ladle.mysql.Session;
import dev.ladle.mysql.SourceColumn;
import dev.ladle.mysql.Sql;
import java.io.IOException;
import java.math.BigInteger;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Asks MySQL for points that cut a selection into about equal parts. */
final class CutPoints {
  private static final int SAMPLES_PER_PART = 100;

  private CutPoints() {}

  /** At most {@code parts - 1} cuts, ascending in MySQL's order. */
  static List<List<String>> find(
      Database database, Selection selection, List<SourceColumn> by, long rows, int parts)
      throws IOException {
    if (parts < 2) {
      return List.of();
    }
    Optional<List<List<String>>> even = evenlySpaced(database, selection, by, rows, parts);
    return even.isPresent()
        ? even.get()
        : sampled(database, selection, by.stream().map(SplitColumn::of).toList(), rows, parts);
  }

  /** Unique integers with few gaps cannot be skewed, so their two ends are enough. */
  private static Optional<List<List<String>>> evenlySpaced(
      Database database, Selection selection, List<SourceColumn> by, long rows, int parts) {
    SourceColumn column = by.get(0);
    if (by.size() > 1
        || column.type().family() != MySqlType.Family.INTEGER
        || !selection.relation().isUnique(List.of(column.name()))) {
      return Optional.empty();
    }
    List<BigInteger> ends =
        database.one(
            new Selection(selection.relation(), Sql.TRUE)
                .select(
                    "COALESCE(MIN("
                        + column.sql()
                        + "), 0), COALESCE(MAX("
                        + column.sql()
                        + "), 0)"),
            row -> List.of(new BigInteger(row.getString(1)), new BigInteger(row.getString(2))));
    BigInteger span = ends.get(1).subtract(ends.get(0)).add(BigInteger.ONE);
    if (span.compareTo(BigInteger.valueOf(2 * rows)) > 0) {
      return Optional.empty();
    }
    return Optional.of(
        IntStream.range(1, parts)
            .mapToObj(
                part -> span.multiply(BigInteger.valueOf(part)).divide(BigInteger.valueOf(parts)))
            .filter(offset -> offset.signum() > 0)
            .distinct()
            .map(offset -> List.of(ends.get(0).add(offset).toString()))
            .toList());
  }

  private static List<List<String>> sampled(
      Database database, Selection selection, List<SplitColumn> columns, long rows, int parts)
      throws IOException {
    int wanted = Math.max(parts * 4, Math.min(parts * SAMPLES_PER_PART, 50_000));
    Sql query =
        selection
            .and(Sql.of("RAND(1) < ?", Math.min(1.0, (double) wanted / Math.max(1, rows))))
            .and(Sql.all(columns.stream().map(column -> Sql.of(column.usable())).toList()))
            .select(columns.stream().map(SplitColumn::printed).collect(joining(", ")))
            .then(" ORDER BY " + columns.stream().map(SplitColumn::ordered).collect(joining(", ")));
    List<List<String>> sample = new ArrayList<>();
    try (Session session = database.session()) {
      session.stream(query, result -> keepEvenly(result, columns.size(), 2 * wanted, sample));
    }
    return IntStream.range(1, parts)
        .map(part -> (int) ((long) sample.size() * part / parts))
        .filter(index -> index > 0)
        .mapToObj(sample::get)
        .distinct()
        .toList();
  }

  /** Thins the sample as it grows, since the estimate of rows can be far too low. */
  private static void keepEvenly(ResultSet result, int width, int limit, List<List<String>> sample)
      throws SQLException {
    long stride = 1;
    for (long seen = 0; result.next(); seen++) {
      List<String> point = new ArrayList<>();
      for (int i = 1; seen % stride == 0 && i <= width; i++) {
        point.add(result.getString(i));
      }
      // Text that did not survive decoding would go back as another value, out of order.
      if (!point.isEmpty()
          && point.stream().noneMatch(value -> value.contains("\uFFFD") || value.contains("?"))) {
        sample.add(point);
      }
      if (sample.size() == limit) {
        List<List<String>> half =
            IntStream.range(0, limit / 2).mapToObj(i -> sample.get(2 * i)).toList();
        sample.clear();
        sample.addAll(half);
        stride *= 2;
      }
    }
  }
}
