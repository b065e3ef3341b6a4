package dev.ladle.extractor.mysql.read;

import static java.util.stream.Collectors.joining;

import dev.ladle.extractor.mysql.connection.ConnectionPool;
import dev.ladle.extractor.mysql.metadata.MySqlMetadata;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.Selection;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.SourceType;
import dev.ladle.extractor.schema.Sql;
import java.io.IOException;
import java.math.BigInteger;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Asks MySQL for points that cut a selection into about equal parts.
 *
 * @param rows an estimate of the rows that MySQL must look at
 */
record CutPoints(ConnectionPool database, Selection selection, List<SourceColumn> by, long rows) {
  private static final int SAMPLES_PER_PART = 100;
  private static final int MAX_SAMPLES = 50_000;
  private static final int STEPS_PER_STRIDE = 20_000;

  /** Cuts that ascend in MySQL's order. {@code large} says that one pass would be a long read. */
  List<List<String>> find(int parts, boolean large) throws IOException {
    if (parts < 2) {
      return List.of();
    }
    Optional<List<List<String>>> even = evenlySpaced(parts);
    if (even.isPresent()) {
      return even.get();
    }
    return large && canWalkIndex() ? walked(Math.max(1, rows / parts)) : sampled(parts);
  }

  private Selection everyRow() {
    return Selection.all(selection.relation());
  }

  /** Unique integers with few gaps cannot be skewed, so their two ends are enough. */
  private Optional<List<List<String>>> evenlySpaced(int parts) {
    SourceColumn column = by.get(0);
    if (by.size() > 1
        || column.type().family() != SourceType.Family.INTEGER
        || !selection.relation().isUnique(List.of(column.name()))) {
      return Optional.empty();
    }
    List<BigInteger> ends = ends(database, everyRow(), column.sql());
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

  // The walk passes every row, which is a waste where an index finds the few that are selected.
  private boolean canWalkIndex() {
    return selection.relation().isSortedBy(Relation.names(by))
        && by.stream().allMatch(column -> SplitColumn.of(column).compared().equals(column.sql()))
        && (selection.isWhole() || 2 * rows >= new MySqlMetadata(database).estimate(everyRow()));
  }

  /** Steps along an index, in statements that are each as short as a split. */
  private List<List<String>> walked(long firstStride) throws IOException {
    List<SplitColumn> columns = by.stream().map(column -> SplitColumn.of(column).whole()).toList();
    List<List<String>> cuts = new ArrayList<>();
    Sql ahead = Sql.TRUE;
    for (long step = 0; ; step++) {
      // The estimate of rows can be far too low.
      long stride = firstStride << (step / STEPS_PER_STRIDE);
      List<List<String>> found =
          sample(
              points(everyRow().and(ahead), columns).then(" LIMIT 100 OFFSET " + (stride - 1)),
              columns,
              Integer.MAX_VALUE);
      if (found.isEmpty()) {
        return cuts;
      }
      cuts.add(found.get(0));
      ahead = new Ranges(by).after(found.get(0));
    }
  }

  private List<List<String>> sampled(int parts) throws IOException {
    List<SplitColumn> columns = by.stream().map(SplitColumn::of).toList();
    int wanted = Math.max(parts * 4, Math.min(parts * SAMPLES_PER_PART, MAX_SAMPLES));
    Sql chosen = Sql.of("RAND(1) < ?", Math.min(1.0, (double) wanted / Math.max(1, rows)));
    List<List<String>> sample = sample(points(selection.and(chosen), columns), columns, 2 * wanted);
    return IntStream.range(1, parts)
        .map(part -> (int) ((long) sample.size() * part / parts))
        .filter(index -> index > 0)
        .mapToObj(sample::get)
        .distinct()
        .toList();
  }

  private List<List<String>> sample(Sql points, List<SplitColumn> columns, int limit)
      throws IOException {
    return database.retrying(
        session -> {
          List<List<String>> sample = new ArrayList<>();
          session.stream(points, result -> keepEvenly(result, columns, limit, sample));
          return sample;
        });
  }

  private static Sql points(Selection from, List<SplitColumn> columns) {
    return from.and(Sql.all(columns.stream().map(column -> Sql.of(column.usable())).toList()))
        .select(columns.stream().map(SplitColumn::printed).collect(joining(", ")))
        .then(columns.stream().map(SplitColumn::ordered).collect(joining(", ", " ORDER BY ", "")));
  }

  /** Thins the sample as it grows, since the estimate of rows can be far too low. */
  private static void keepEvenly(
      ResultSet result, List<SplitColumn> columns, int limit, List<List<String>> sample)
      throws SQLException {
    long stride = 1;
    for (long seen = 0; result.next(); seen++) {
      if (seen % stride == 0) {
        point(result, columns).ifPresent(sample::add);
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

  private static Optional<List<String>> point(ResultSet row, List<SplitColumn> columns)
      throws SQLException {
    List<String> point = new ArrayList<>();
    for (SplitColumn column : columns) {
      String value = row.getString(point.size() + 1);
      if (column.isDamaged(value)) {
        return Optional.empty();
      }
      point.add(value);
    }
    return Optional.of(point);
  }

  /** Returns the least and the greatest value of an integer expression. */
  static List<BigInteger> ends(ConnectionPool database, Selection rows, String number) {
    return database.one(
        rows.select("COALESCE(MIN(" + number + "), 0), COALESCE(MAX(" + number + "), 0)"),
        row -> List.of(new BigInteger(row.getString(1)), new BigInteger(row.getString(2))));
  }
}
