package dev.ladle.extractor.mysql.read;

import static java.util.stream.Collectors.joining;

import dev.ladle.extractor.jdbc.connection.JdbcPool;
import dev.ladle.extractor.jdbc.read.JdbcSplitter;
import dev.ladle.extractor.mysql.types.MySqlSyntax;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.RowMapping;
import dev.ladle.extractor.schema.Selection;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.SourceType;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.source.ReadPlan;
import dev.ladle.extractor.source.SourceMetadata;
import dev.ladle.extractor.source.Splitter;
import dev.ladle.extractor.split.Ranges;
import dev.ladle.extractor.split.SplitSizes;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;

/** Splits a read by cut points that MySQL orders exactly as it compares rows with them. */
public final class MySqlSplitter extends JdbcSplitter {
  private static final DateTimeFormatter LITERAL =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT);

  public MySqlSplitter(JdbcPool database, SourceMetadata metadata, SplitSizes sizes) {
    super(database, metadata, sizes);
  }

  @Override
  public Ranges rangesOf(List<SourceColumn> columns) {
    return SplitColumn.ranges(columns);
  }

  @Override
  public String selectList(RowMapping mapping) {
    return MySqlSyntax.selectList(mapping);
  }

  @Override
  protected boolean usesIndex(Relation relation, SourceColumn column) {
    return SplitColumn.of(column).canUseIndex(relation);
  }

  @Override
  protected List<Sql> sampledRanges(
      Selection selection, List<SourceColumn> by, long rows, int parts) {
    return rangesOf(by)
        .around(
            new CutPoints(database, selection, by, rows).find(parts, parts > 2L * sizes.readers()));
  }

  @Override
  public ReadPlan plan(
      Selection selection,
      RowMapping mapping,
      List<SourceColumn> splitBy,
      ReadPlan.FileCount files) {
    Relation relation = selection.relation();
    // A view or query would have to run once more just to be counted.
    boolean unsplit = splitBy.isEmpty() || sizes.readers() == 1;
    long rows = unsplit && !relation.isTable() ? 0 : metadata.estimate(selection);
    // Sorting by the primary key costs nothing here, and stops MySQL from scanning another index.
    boolean clustered =
        selection.isWhole()
            && relation.isTransactional()
            && !splitBy.isEmpty()
            && Relation.names(splitBy).equals(relation.primaryKey());
    String order =
        clustered
            ? splitBy.stream().map(SourceColumn::sql).collect(joining(", ", " ORDER BY ", ""))
            : "";
    return sizes.share(
        statements(selection, mapping, ranges(selection, splitBy, rows, files)).stream()
            .map(split -> split.then(order))
            .toList(),
        relation,
        rows,
        files);
  }

  @Override
  public List<Sql> evenSplits(Selection rows, RowMapping mapping, SourceColumn by, long limit) {
    SplitSizes.checkTakesLimit(by);
    // A TIMESTAMP is split as a count of seconds, which is exact even while the clocks go back.
    boolean instants = by.type().family() == SourceType.Family.TIMESTAMP;
    boolean wallClock = !instants && by.type().isDate();
    SourceColumn number =
        !by.type().isDate()
            ? by
            : MySqlSyntax.computed(
                by.name(),
                instants
                    ? "FLOOR(UNIX_TIMESTAMP(" + by.sql() + "))"
                    : "TIMESTAMPDIFF(SECOND, '1970-01-01', " + by.sql() + ")",
                "bigint");
    List<List<String>> cuts =
        sizes
            .cutsWithin(limit, ends(rows, number), by)
            .map(
                cut ->
                    List.of(
                        wallClock
                            ? LITERAL.format(
                                LocalDateTime.ofEpochSecond(
                                    cut.longValueExact(), 0, ZoneOffset.UTC))
                            : cut.toString()))
            .toList();
    return statements(rows, mapping, rangesOf(List.of(wallClock ? by : number)).around(cuts));
  }

  @Override
  public Sql boundary(String query, SourceColumn column) {
    List<Sql> bounds =
        database.ask(
            session -> {
              List<Sql> found = new ArrayList<>();
              session.stream(
                  Sql.of(Sql.withoutConditions(query)),
                  answer -> {
                    if (answer.getMetaData().getColumnCount() != 2 || !answer.next()) {
                      throw Splitter.notTwoBounds();
                    }
                    found.addAll(List.of(bound(answer, 1), bound(answer, 2)));
                    if (answer.next()) {
                      throw Splitter.notTwoBounds();
                    }
                  });
              return found;
            });
    return Sql.of(column.sql() + " BETWEEN ").then(Sql.join(" AND ", bounds));
  }

  private static Sql bound(ResultSet answer, int column) throws SQLException {
    if (answer.getBytes(column) == null) {
      return Sql.of("NULL");
    }
    return switch (answer.getMetaData().getColumnType(column)) {
      case Types.REAL -> Sql.of("?", (double) answer.getFloat(column));
      case Types.DOUBLE -> Sql.of("?", answer.getDouble(column));
      case Types.TINYINT, Types.SMALLINT, Types.INTEGER, Types.BIGINT, Types.DECIMAL, Types.BIT ->
          Sql.of("?", answer.getBigDecimal(column));
      case Types.BINARY, Types.VARBINARY, Types.LONGVARBINARY ->
          Sql.of("UNHEX(?)", HexFormat.of().formatHex(answer.getBytes(column)));
      default -> Sql.of("?", answer.getString(column));
    };
  }
}
