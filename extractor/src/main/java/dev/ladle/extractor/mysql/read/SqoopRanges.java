package dev.ladle.extractor.mysql.read;

import dev.ladle.extractor.mysql.connection.ConnectionPool;
import dev.ladle.extractor.mysql.types.MySqlSyntax;
import dev.ladle.extractor.schema.Selection;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.SourceType;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.source.Splitter;
import dev.ladle.extractor.split.SplitSizes;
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

/** The ranges that Sqoop's {@code --split-limit} and {@code --boundary-query} ask for. */
record SqoopRanges(ConnectionPool database) {
  private static final DateTimeFormatter LITERAL =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT);

  List<Sql> ofWidth(Selection selection, SourceColumn by, long limit, SplitSizes sizes) {
    SplitSizes.checkTakesLimit(by);
    // A TIMESTAMP is split as a count of seconds, which is exact even while the clocks go back.
    SourceColumn measure =
        by.type().family() != SourceType.Family.TIMESTAMP
            ? by
            : MySqlSyntax.computed(by.name(), "FLOOR(UNIX_TIMESTAMP(" + by.sql() + "))", "bigint");
    boolean wallClock = measure.type().isDate();
    String number =
        wallClock ? "TIMESTAMPDIFF(SECOND, '1970-01-01', " + by.sql() + ")" : measure.sql();
    List<BigInteger> ends = CutPoints.ends(database, selection, number);
    List<List<String>> cuts =
        sizes
            .cutsWithin(limit, ends, by)
            .map(cut -> List.of(wallClock ? wallClock(cut) : cut.toString()))
            .toList();
    return SplitColumn.ranges(List.of(measure)).around(cuts);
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
