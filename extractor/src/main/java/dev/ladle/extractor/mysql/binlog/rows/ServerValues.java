package dev.ladle.extractor.mysql.binlog.rows;

import static java.util.stream.Collectors.joining;

import com.google.gson.JsonArray;
import dev.ladle.common.model.LoggedTable;
import dev.ladle.common.rows.Batch;
import dev.ladle.common.run.UsageException;
import dev.ladle.extractor.jdbc.connection.JdbcPool;
import dev.ladle.extractor.mysql.connection.MySqlDialect;
import dev.ladle.extractor.mysql.types.MySqlSyntax;
import dev.ladle.extractor.mysql.types.MySqlType;
import dev.ladle.extractor.mysql.types.RowDecoder;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.RowMapping;
import dev.ladle.extractor.schema.Selection;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.SourceType;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.schema.ValueLosses;
import java.io.IOException;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Has MySQL work out what only it can for logged rows: the user's SQL, and text in rarer character
 * sets. The rows travel to it as JSON, and no table is read.
 */
public final class ServerValues {
  // From LONGTEXT, the length of a converted value overflows, and the server stores it empty.
  private static final String HEX = "MEDIUMTEXT CHARACTER SET ascii";

  private final List<Integer> inputs;
  private final RowMapping outputs;
  private final Sql statement;
  private final RowDecoder decoder;

  /**
   * The result has the {@code wanted} columns, and then 1 if the row meets the selection's
   * condition.
   */
  public ServerValues(LoggedTable table, Selection rows, RowMapping wanted) {
    outputs =
        wanted.withColumns(
            Stream.concat(
                    wanted.columns().stream(),
                    Stream.of(
                        MySqlSyntax.computed(
                            "selected ",
                            "CAST(" + rows.condition().asFlag().text() + " AS SIGNED)",
                            "bigint")))
                .toList());
    String selectList = MySqlSyntax.selectList(outputs);
    String used =
        Stream.concat(
                wanted.columns().stream().map(SourceColumn::sql),
                Stream.of(rows.condition().text()))
            .collect(joining(" "));
    inputs =
        IntStream.range(0, table.columns().size())
            .filter(i -> mentions(used, table.columns().get(i)))
            .boxed()
            .toList();
    inputs.forEach(input -> checkCanBeSent(table.columns().get(input)));
    StringBuilder given = new StringBuilder("n FOR ORDINALITY");
    StringBuilder typed = new StringBuilder("n AS `ladle row`");
    for (int i = 0; i < inputs.size(); i++) {
      LoggedTable.LoggedColumn column = table.columns().get(inputs.get(i));
      given.append(", c%d %s PATH '$[%1$d]' ERROR ON ERROR".formatted(i, jsonType(column)));
      typed
          .append(", ")
          .append(value(column, "c" + i))
          .append(" AS ")
          .append(MySqlSyntax.quote(column.name()));
    }
    // The LIMIT makes the server store the values, after which their collations count as a column's
    // do.

    statement =
        Sql.of(
            "SELECT "
                + selectList
                + " FROM (SELECT "
                + typed
                + " FROM JSON_TABLE(?, '$[*]' COLUMNS ("
                + given
                + ")) AS logged LIMIT 1000000000) AS "
                + MySqlSyntax.quote(rows.relation().name())
                + " ORDER BY `ladle row`");
    decoder = new RowDecoder(outputs);
  }

  /** Returns one row of values that depend on no column. */
  public static Batch constants(JdbcPool database, Relation table, RowMapping wanted)
      throws IOException {
    RowDecoder decoder = new RowDecoder(wanted);
    return database.retrying(
        session -> {
          Batch result = new Batch(wanted.schema());
          session.stream(
              Sql.of(
                  "SELECT "
                      + MySqlSyntax.selectList(wanted)
                      + " FROM (SELECT 1) AS "
                      + MySqlSyntax.quote(table.name())),
              values -> {
                decoder.begin(values);
                while (values.next()) {
                  decoder.addRow(values, result);
                }
              });
          return result;
        });
  }

  private static void checkCanBeSent(LoggedTable.LoggedColumn column) {
    if (column.type().contains("zerofill")) {
      throw altered("ZEROFILL", column, "which MySQL would not pad");
    }
    if (column.type().equals("json")) {
      throw altered("JSON", column, "whose numbers MySQL would round");
    }
  }

  private static UsageException altered(String kind, LoggedTable.LoggedColumn column, String how) {
    return new UsageException(
        "--where or --add-column uses the %s column %s, %s when it is given a row from the log. Use"
            + " a generated column in its place, or a --check-column in place of --changes binlog.",
        kind, column.name(), how);
  }

  static boolean mentions(String sql, LoggedTable.LoggedColumn column) {
    return Pattern.compile(
            "(?iu)(?<![\\w$])" + Pattern.quote(column.name().replace("`", "``")) + "(?![\\w$])")
        .matcher(sql)
        .find();
  }

  private static String jsonType(LoggedTable.LoggedColumn column) {
    return switch (MySqlType.parse(column.type()).family()) {
      case BIT -> "BIGINT UNSIGNED";
      case TIMESTAMP -> "DECIMAL(17,6)";
      case ENUM ->
          column.type()
              + (column.collation().isEmpty()
                  ? ""
                  : " COLLATE " + MySqlSyntax.quote(column.collation()));
      case TEXT, BINARY, SPATIAL ->
          LoggedValue.isUnicode(column.collation())
              ? "LONGTEXT COLLATE " + MySqlSyntax.quote(column.collation())
              : HEX;
      default -> column.type();
    };
  }

  private static String value(LoggedTable.LoggedColumn column, String given) {
    SourceType type = MySqlType.parse(column.type());
    return switch (type.family()) {
      case TIMESTAMP ->
          "CAST(IF(%s = 0, '0000-00-00', FROM_UNIXTIME(%1$s)) AS DATETIME(%d))"
              .formatted(given, type.size());
      case TEXT ->
          LoggedValue.isUnicode(column.collation())
              ? given
              // MariaDB's UUID and addresses are logged as bytes, without their trailing zeros.
              : column.collation().isEmpty()
                  ? "CAST(UNHEX(RPAD(%s, %d, '0')) AS %s)"
                      .formatted(given, column.type().equals("inet4") ? 8 : 32, column.type())
                  : "CONVERT(UNHEX(%s) USING %s) COLLATE %s"
                      .formatted(
                          given,
                          column.collation().replaceFirst("_.*", ""),
                          MySqlSyntax.quote(column.collation()));

      case BINARY, SPATIAL -> "UNHEX(" + given + ")";
      default -> given;
    };
  }

  /** Returns the positions in the table of the columns that each row must be sent with. */
  List<Integer> inputs() {
    return inputs;
  }

  /** Returns one row for each of these. */
  public Batch evaluate(JdbcPool database, JsonArray rows) throws IOException {
    return database.retrying(
        session -> {
          Batch result = new Batch(outputs.schema());
          // A table can hold dates that a strict session would not let in.

          session.execute(
              "SET @ladle_mode = @@sql_mode, sql_mode = CONCAT_WS(',', NULLIF("
                  + MySqlDialect.sqlModeWithout("NO_ZERO_DATE", "NO_ZERO_IN_DATE", "TRADITIONAL")
                  + ", ''), 'ALLOW_INVALID_DATES')");
          try {
            session.stream(
                Sql.of(statement.text(), rows.toString()),
                values -> {
                  decoder.begin(values);
                  while (values.next()) {
                    decoder.addRow(values, result);
                  }
                });
            session.execute("SET sql_mode = @ladle_mode");
          } catch (IOException | RuntimeException e) {
            session.discardAfterUse();
            throw e;
          }
          if (result.size() != rows.size()) {
            throw new IllegalStateException(
                "MySQL returned " + result.size() + " of " + rows.size() + " logged rows");
          }
          return result;
        });
  }

  ValueLosses losses() {
    return decoder.losses();
  }
}
