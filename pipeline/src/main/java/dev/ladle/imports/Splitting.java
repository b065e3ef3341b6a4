package dev.ladle.imports;

import dev.ladle.extract.Ranges;
import dev.ladle.extract.ReadOptions;
import dev.ladle.extract.ReadPlan;
import dev.ladle.extract.Selection;
import dev.ladle.mapping.RowMapping;
import dev.ladle.mysql.Database;
import dev.ladle.mysql.MySqlType;
import dev.ladle.mysql.Relation;
import dev.ladle.mysql.SourceColumn;
import dev.ladle.mysql.Sql;
import dev.ladle.run.LadleException;
import dev.ladle.run.Reporter;
import dev.ladle.run.UsageException;
import dev.ladle.run.Words;
import java.io.IOException;
import java.math.BigInteger;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * How a read is divided.
 *
 * @param boundaryQuery selects the least and the greatest value of the split column to read
 * @param limit the widest range of one split, in seconds for dates; 0 for no limit
 */
public record Splitting(ReadOptions read, @Nullable String boundaryQuery, long limit) {
  private static final int MAX_SPLITS = 100_000;

  /** The columns to split by; none if one statement must read it all. */
  List<SourceColumn> columns(Relation relation, Reporter reporter) {
    List<String> names = read.splitBy();
    // One reader gains nothing from a column that could move a row between its statements.
    if (names.isEmpty() || (read.readers() == 1 && boundaryQuery == null && limit == 0)) {
      // One script often serves many tables, and Sqoop never looks at the column.
      for (String name : names) {
        if (relation.isTable() && relation.find(name).isEmpty()) {
          reporter.warning(
              "--split-by names "
                  + name
                  + ", which "
                  + relation.name()
                  + " lacks. One reader does not need it.");
        }
      }
      names = relation.naturalKey();
    }
    if (names.isEmpty() && (boundaryQuery != null || limit > 0)) {
      throw new UsageException(
          (limit > 0 ? "--split-limit" : "--boundary-query")
              + " applies to the split column, and "
              + relation.name()
              + " has no key. Add --split-by.");
    }
    return relation.require(names, "--split-by");
  }

  /** The selection without what lies outside the boundary query's answer. */
  Selection bounded(
      Database database, Selection selection, List<SourceColumn> by, Reporter reporter)
      throws IOException {
    if (boundaryQuery == null) {
      return selection;
    }
    SourceColumn column = by.get(0);
    List<Sql> bounds =
        database.retrying(
            session -> {
              List<Sql> found = new ArrayList<>();
              session.stream(
                  Sql.of(
                      boundaryQuery
                          .strip()
                          .replaceFirst(";+$", "")
                          .replace("$CONDITIONS", "(1 = 1)")),
                  answer -> {
                    if (answer.getMetaData().getColumnCount() != 2 || !answer.next()) {
                      throw notTwoBounds();
                    }
                    found.addAll(List.of(bound(answer, 1), bound(answer, 2)));
                    if (answer.next()) {
                      throw notTwoBounds();
                    }
                  });
              return found;
            });
    long unplaced =
        column.nullable() ? selection.and(Sql.of(column.sql() + " IS NULL")).count(database) : 0;
    if (unplaced > 0) {
      reporter.warning(
          "--boundary-query leaves out "
              + Words.count(unplaced, "row")
              + " whose "
              + column.name()
              + " is NULL. Without that option, every row is read.");
    }
    return selection.and(Sql.of(column.sql() + " BETWEEN ").then(Sql.join(" AND ", bounds)));
  }

  private static LadleException notTwoBounds() {
    return new LadleException(
        "--boundary-query must return one row of two values, as in 'SELECT MIN(id), MAX(id) FROM"
            + " orders'.");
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

  /** Splits of even width, for a user who has limited that. */
  List<ReadPlan.Task> limitedTasks(
      Database database, Selection selection, RowMapping mapping, SourceColumn by) {
    boolean date = by.type().isDate();
    if (!date && by.type().family() != MySqlType.Family.INTEGER) {
      throw new LadleException(
          "--split-limit needs an integer or a date to split by, and "
              + by.name()
              + " is "
              + by.type()
              + ". Leave it out.");
    }
    // Split as a count of seconds, a TIMESTAMP is exact even while the clocks go back.
    SourceColumn measure =
        by.type().family() != MySqlType.Family.TIMESTAMP
            ? by
            : SourceColumn.computed(by.name(), "FLOOR(UNIX_TIMESTAMP(" + by.sql() + "))", "bigint");
    boolean wallClock = measure.type().isDate();
    String number =
        wallClock ? "TIMESTAMPDIFF(SECOND, '1970-01-01', " + by.sql() + ")" : measure.sql();
    List<BigInteger> ends =
        database.one(
            selection.select("COALESCE(MIN(" + number + "), 0), COALESCE(MAX(" + number + "), 0)"),
            row -> List.of(new BigInteger(row.getString(1)), new BigInteger(row.getString(2))));
    BigInteger span = ends.get(1).subtract(ends.get(0));
    BigInteger width =
        BigInteger.valueOf(limit)
            .min(span.divide(BigInteger.valueOf(read.readers())).add(BigInteger.ONE));
    if (span.divide(width).compareTo(BigInteger.valueOf(MAX_SPLITS)) >= 0) {
      throw new LadleException(
          "--split-limit "
              + limit
              + " would make over "
              + Words.number(MAX_SPLITS)
              + " splits of "
              + by.name()
              + ". Raise it, or leave it out.");
    }
    List<List<String>> cuts =
        IntStream.rangeClosed(1, span.divide(width).intValueExact())
            .mapToObj(i -> ends.get(0).add(width.multiply(BigInteger.valueOf(i))))
            .map(
                cut ->
                    List.of(
                        wallClock
                            ? LastValues.text(
                                LocalDateTime.ofEpochSecond(
                                    cut.longValueExact(), 0, ZoneOffset.UTC))
                            : cut.toString()))
            .toList();
    String selectList = mapping.selectList();
    List<Sql> splits =
        new Ranges(List.of(measure))
            .around(cuts).stream().map(range -> selection.and(range).select(selectList)).toList();
    return ReadPlan.share(splits, read.readers());
  }
}
