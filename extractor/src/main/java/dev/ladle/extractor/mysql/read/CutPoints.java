package dev.ladle.extractor.mysql.read;

import static java.util.stream.Collectors.joining;

import dev.ladle.extractor.jdbc.connection.JdbcPool;
import dev.ladle.extractor.mysql.metadata.MySqlMetadata;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.Selection;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.split.EvenSample;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Asks MySQL for points that cut a selection into about equal parts.
 *
 * @param rows an estimate of the rows that MySQL must look at
 */
record CutPoints(JdbcPool database, Selection selection, List<SourceColumn> by, long rows) {
  private static final int STEPS_PER_STRIDE = 20_000;

  /** Cuts that ascend in MySQL's order. {@code large} says that one pass would be a long read. */
  List<List<String>> find(int parts, boolean large) {

    return large && canWalkIndex() ? walked(Math.max(1, rows / parts)) : sampled(parts);
  }

  private Selection everyRow() {
    return Selection.all(selection.relation());
  }

  // The walk passes every row, which is a waste where an index finds the few that are selected.
  private boolean canWalkIndex() {
    return selection.relation().isSortedBy(Relation.names(by))
        && by.stream().allMatch(column -> SplitColumn.of(column).compared().equals(column.sql()))
        && (selection.isWhole() || 2 * rows >= new MySqlMetadata(database).estimate(everyRow()));
  }

  /** Steps along an index, in statements that are each as short as a split. */
  private List<List<String>> walked(long firstStride) {
    List<SplitColumn> columns = by.stream().map(column -> SplitColumn.of(column).whole()).toList();
    List<List<String>> cuts = new ArrayList<>();
    Sql ahead = Sql.TRUE;
    for (long step = 0; ; step++) {
      // The estimate of rows can be far too low.
      long stride = firstStride << (step / STEPS_PER_STRIDE);
      Optional<List<String>> found =
          sample(
                  points(everyRow().and(ahead), columns).then(" LIMIT 100 OFFSET " + (stride - 1)),
                  columns,
                  Integer.MAX_VALUE)
              .first();
      if (found.isEmpty()) {
        return cuts;
      }
      cuts.add(found.get());
      ahead = SplitColumn.ranges(by).after(found.get());
    }
  }

  private List<List<String>> sampled(int parts) {
    List<SplitColumn> columns = by.stream().map(SplitColumn::of).toList();
    int wanted = EvenSample.sizeFor(parts);
    Sql chosen = Sql.of("RAND(1) < ?", Math.min(1.0, (double) wanted / Math.max(1, rows)));
    return sample(points(selection.and(chosen), columns), columns, 2 * wanted).cuts(parts);
  }

  private EvenSample sample(Sql points, List<SplitColumn> columns, int limit) {
    return database.ask(
        session -> {
          EvenSample sample = new EvenSample();
          session.stream(
              points, result -> sample.addAll(result, row -> point(row, columns), limit));
          return sample;
        });
  }

  private static Sql points(Selection from, List<SplitColumn> columns) {
    return from.and(Sql.all(columns.stream().map(column -> Sql.of(column.usable())).toList()))
        .select(columns.stream().map(SplitColumn::printed).collect(joining(", ")))
        .then(columns.stream().map(SplitColumn::ordered).collect(joining(", ", " ORDER BY ", "")));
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
}
