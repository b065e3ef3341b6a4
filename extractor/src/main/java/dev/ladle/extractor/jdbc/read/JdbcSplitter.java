package dev.ladle.extractor.jdbc.read;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.ladle.extractor.jdbc.connection.Dialect;
import dev.ladle.extractor.jdbc.connection.JdbcPool;
import dev.ladle.extractor.jdbc.types.JdbcValues;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.RowMapping;
import dev.ladle.extractor.schema.Selection;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.SourceType;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.source.ReadPlan;
import dev.ladle.extractor.source.SourceMetadata;
import dev.ladle.extractor.source.Splitter;
import dev.ladle.extractor.split.EvenSample;
import dev.ladle.extractor.split.Ranges;
import dev.ladle.extractor.split.SplitSizes;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Splits a read by ranges of a column, in standard SQL. */
public class JdbcSplitter implements Splitter {
  // Each of these ranges names every later cut, so their number must stay small.

  private static final int MOST_UNORDERED_SPLITS = 64;
  protected final JdbcPool database;
  protected final SourceMetadata metadata;
  protected final SplitSizes sizes;

  public JdbcSplitter(JdbcPool database, SourceMetadata metadata, SplitSizes sizes) {
    this.database = database;
    this.metadata = metadata;
    this.sizes = sizes;
  }

  /** A column with the kind of value that its cuts are bound as. */
  private record RangeColumn(Dialect dialect, SourceColumn column, Sql.Value.Kind kind)
      implements Ranges.Column {
    @Override
    public Sql compare(String operator, String cut) {
      return dialect.compare(column, operator, new Sql.Value(kind, cut));
    }

    @Override
    public Optional<Sql> isNull() {
      return column.nullable() ? Optional.of(column.isNull()) : Optional.empty();
    }
  }

  public Ranges rangesOf(List<SourceColumn> columns) {
    return new Ranges(
        columns.stream()
            .map(column -> new RangeColumn(database.dialect(), column, cutKind(column)))
            .toList(),
        true);
  }

  public String selectList(RowMapping mapping) {
    return mapping.columns().stream().map(SourceColumn::sql).collect(joining(", "));
  }

  protected Sql.Value.Kind cutKind(SourceColumn column) {
    return JdbcValues.kindOf(column.type());
  }

  protected @Nullable String cutText(ResultSet row, int position, SourceColumn column)
      throws SQLException {
    return database.values().text(row, position, column.type());
  }

  /**
   * Returns a part of the rows that is large enough to hold {@code points} of them. Standard SQL
   * has no way to draw one.
   */
  protected Selection sampled(Selection selection, long rows, int points) {
    return selection;
  }

  /** Returns the ranges between cuts that the server has sorted. */
  protected List<Sql> sampledRanges(
      Selection selection, List<SourceColumn> by, long rows, int parts) {
    SourceColumn column = by.get(0);
    List<SourceColumn> first = List.of(column);
    if (column.type().family() == SourceType.Family.BIT
        || column.type().family() == SourceType.Family.TIME) {
      return List.of(Sql.TRUE);
    }
    if (!column.type().holdsCharacters()) {
      return rangesOf(first).around(sample(selection, first, rows, parts));
    }
    // A server may sort text otherwise than it compares it with a bound value. These ranges share
    // no row in any order.

    List<List<String>> cuts =
        sample(selection, first, rows, Math.min(parts, MOST_UNORDERED_SPLITS));
    List<Sql> ranges = rangesOf(first).around(cuts);
    Ranges.Column compared = rangesOf(first).columns().get(0);
    return IntStream.range(0, ranges.size())
        .mapToObj(
            i ->
                ranges
                    .get(i)
                    .and(
                        Sql.all(
                            cuts.stream()
                                .skip(i + 1L)
                                .map(cut -> compared.compare("<", cut.get(0)).or(column.isNull()))
                                .toList())))
        .toList();
  }

  protected final List<List<String>> sample(
      Selection selection, List<SourceColumn> by, long rows, int parts) {
    int points = EvenSample.sizeFor(parts);
    String columns = by.stream().map(SourceColumn::sql).collect(joining(", "));
    Sql query =
        sampled(selection, rows, points)
            .and(Sql.all(by.stream().map(column -> Sql.of(column.sql() + " IS NOT NULL")).toList()))
            .select(columns)
            .then(
                IntStream.rangeClosed(1, by.size())
                    .mapToObj(Integer::toString)
                    .collect(joining(", ", " ORDER BY ", "")));
    return database.ask(
        session -> {
          EvenSample sample = new EvenSample();
          session.stream(
              query,
              selection.relation().rowBytes(),
              result ->
                  sample.addAll(
                      result,
                      row -> {
                        List<String> point = new ArrayList<>();
                        for (SourceColumn column : by) {
                          point.add(requireNonNull(cutText(row, point.size() + 1, column)));
                        }
                        return Optional.of(point);
                      },
                      2 * points));
          return sample.cuts(parts);
        });
  }

  @Override
  public ReadPlan plan(
      Selection selection,
      RowMapping mapping,
      List<SourceColumn> splitBy,
      ReadPlan.FileCount files) {
    // One reader needs no count, which here costs a pass over the rows.

    long rows =
        splitBy.isEmpty() || (sizes.readers() == 1 && sizes.maxRowsPerSecond() == 0)
            ? 0
            : metadata.estimate(selection);
    return sizes.share(
        statements(selection, mapping, ranges(selection, splitBy, rows, files)),
        selection.relation(),
        rows,
        files);
  }

  protected final List<Sql> statements(Selection selection, RowMapping mapping, List<Sql> ranges) {
    String selectList = selectList(mapping);
    return ranges.stream().map(range -> selection.and(range).select(selectList)).toList();
  }

  @Override
  public final List<Sql> ranges(Selection selection, List<SourceColumn> splitBy) {
    return ranges(
        selection,
        splitBy,
        splitBy.isEmpty() ? 0 : metadata.estimate(selection),
        ReadPlan.FileCount.BY_BYTES);
  }

  protected final List<Sql> ranges(
      Selection selection, List<SourceColumn> by, long rows, ReadPlan.FileCount files) {
    Relation relation = selection.relation();
    return ranges(
        selection,
        by,
        rows,
        by.isEmpty() ? 1 : sizes.splits(relation, rows, usesIndex(relation, by.get(0)), files));
  }

  protected boolean usesIndex(Relation relation, SourceColumn column) {
    return relation.isIndexed(column.name());
  }

  protected final List<Sql> ranges(
      Selection selection, List<SourceColumn> by, long rows, int parts) {
    if (parts < 2) {
      return List.of(Sql.TRUE);
    }
    SourceColumn first = by.get(0);
    // Unique integers with few gaps cannot be skewed, so their two ends are enough.

    Optional<List<List<String>>> even =
        first.type().family() == SourceType.Family.INTEGER
                && selection.relation().isUnique(List.of(first.name()))
            ? SplitSizes.evenCuts(ends(Selection.all(selection.relation()), first), rows, parts)
            : Optional.empty();
    return even.map(rangesOf(List.of(first))::around)
        .orElseGet(() -> sampledRanges(selection, by, rows, parts));
  }

  /**
   * Returns the least and the greatest value of integers, or of times in seconds. Not every server
   * finds both by index in one statement.
   */
  protected final List<BigInteger> ends(Selection rows, SourceColumn column) {
    return Stream.of("MIN(", "MAX(")
        .map(
            function ->
                database.one(
                    rows.select(function + column.sql() + ")"),
                    row ->
                        column.type().isDate()
                            ? BigInteger.valueOf(
                                requireNonNullElse(
                                        database.values().moment(row, 1, column.type().family()),
                                        LocalDate.EPOCH.atStartOfDay())
                                    .toEpochSecond(ZoneOffset.UTC))
                            : requireNonNullElse(row.getBigDecimal(1), BigDecimal.ZERO)
                                .toBigInteger()))
        .toList();
  }

  @Override
  public List<Sql> evenSplits(Selection rows, RowMapping mapping, SourceColumn by, long limit) {
    SplitSizes.checkTakesLimit(by);
    List<List<String>> cuts =
        sizes
            .cutsWithin(limit, ends(rows, by), by)
            .map(
                cut ->
                    List.of(
                        by.type().isDate()
                            ? JdbcValues.valueOf(
                                    LocalDateTime.ofEpochSecond(
                                        cut.longValueExact(), 0, ZoneOffset.UTC),
                                    by.type().family())
                                .text()
                            : cut.toString()))
            .distinct()
            .toList();
    return statements(
        rows,
        mapping,
        new Ranges(
                List.of(new RangeColumn(database.dialect(), by, JdbcValues.kindOf(by.type()))),
                false)
            .around(cuts));
  }

  @Override
  public Sql boundary(String query, SourceColumn column) {
    Ranges.Column compared = rangesOf(List.of(column)).columns().get(0);
    List<Sql> answers =
        database.ask(
            session ->
                session.list(
                    Sql.of(Sql.withoutConditions(query)),
                    2,
                    row -> {
                      if (row.getMetaData().getColumnCount() != 2) {
                        throw Splitter.notTwoBounds();
                      }
                      String least = cutText(row, 1, column);
                      String greatest = cutText(row, 2, column);
                      return least == null || greatest == null
                          ? Sql.FALSE
                          : compared.compare(">=", least).and(compared.compare("<=", greatest));
                    }));
    if (answers.size() != 1) {
      throw Splitter.notTwoBounds();
    }
    return answers.get(0);
  }
}
