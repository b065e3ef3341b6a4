package dev.ladle.extractor.mysql.read;

import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Words;
import dev.ladle.extractor.mysql.connection.ConnectionPool;
import dev.ladle.extractor.mysql.types.MySqlSyntax;
import dev.ladle.extractor.schema.Selection;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.SourceType;
import dev.ladle.extractor.schema.Sql;
import java.io.IOException;
import java.math.BigInteger;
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
import java.util.stream.IntStream;

/** The ranges that Sqoop's {@code --split-limit} and {@code --boundary-query} ask for. */
record SqoopRanges(ConnectionPool database) {
  private static final DateTimeFormatter LITERAL =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT);

  List<Sql> ofWidth(Selection selection, SourceColumn by, long limit, int readers) {
    if (!by.type().isDate() && by.type().family() != SourceType.Family.INTEGER) {
      throw new LadleException(
          "--split-limit needs an integer or a date to split by, and %s is %s. Leave it out.",
          by.name(), by.type());
    }
    // A TIMESTAMP is split as a count of seconds, which is exact even while the clocks go back.
    SourceColumn measure =
        by.type().family() != SourceType.Family.TIMESTAMP
            ? by
            : MySqlSyntax.computed(by.name(), "FLOOR(UNIX_TIMESTAMP(" + by.sql() + "))", "bigint");
    boolean wallClock = measure.type().isDate();
    String number =
        wallClock ? "TIMESTAMPDIFF(SECOND, '1970-01-01', " + by.sql() + ")" : measure.sql();
    List<BigInteger> ends = CutPoints.ends(database, selection, number);
    BigInteger span = ends.get(1).subtract(ends.get(0));
    BigInteger width =
        BigInteger.valueOf(limit).min(span.divide(BigInteger.valueOf(readers)).add(BigInteger.ONE));
    if (span.divide(width).compareTo(BigInteger.valueOf(MySqlSplitter.MAX_SPLITS)) >= 0) {
      throw new LadleException(
          "--split-limit %s would make over %s splits of %s. Raise it, or leave it out.",
          limit, Words.number(MySqlSplitter.MAX_SPLITS), by.name());
    }
    List<List<String>> cuts =
        IntStream.rangeClosed(1, span.divide(width).intValueExact())
            .mapToObj(i -> ends.get(0).add(width.multiply(BigInteger.valueOf(i))))
            .map(cut -> List.of(wallClock ? wallClock(cut) : cut.toString()))
            .toList();
    return new Ranges(List.of(measure)).around(cuts);
  }

  private static String wallClock(BigInteger seconds) {
    return LITERAL.format(LocalDateTime.ofEpochSecond(seconds.longValueExact(), 0, ZoneOffset.UTC));
  }

  Sql boundary(String query, SourceColumn column) throws IOException {
    List<Sql> bounds =
        database.retrying(
            session -> {
              List<Sql> found = new ArrayList<>();
              session.stream(
                  Sql.of(MySqlSyntax.withoutConditions(query)),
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
    return Sql.of(column.sql() + " BETWEEN ").then(Sql.join(" AND ", bounds));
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
}
