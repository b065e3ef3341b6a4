package dev.ladle.extractor.postgres.wal;

import static java.util.stream.Collectors.joining;

import com.google.gson.JsonArray;
import dev.ladle.common.model.LoggedTable;
import dev.ladle.common.rows.Batch;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.UsageException;
import dev.ladle.extractor.jdbc.connection.JdbcException;
import dev.ladle.extractor.postgres.types.PostgresText;
import dev.ladle.extractor.postgres.types.PostgresType;
import dev.ladle.extractor.schema.RowMapping;
import dev.ladle.extractor.schema.Selection;
import dev.ladle.extractor.schema.SourceColumn;
import java.io.IOException;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Has PostgreSQL work out the user's SQL and the generated columns for logged rows. The rows travel
 * to it as JSON, and no table is read.
 */
final class ServerColumns {
  private static final String FLAG = "selected ";

  private final WalServer server;

  private final Selection rows;
  private final RowMapping outputs;
  private final List<LoggedTable.LoggedColumn> generated;
  private final List<LoggedTable.LoggedColumn> inputs;

  /** It takes those of the mapping's columns that the log does not hold. */
  ServerColumns(WalServer server, LoggedTable table, Selection rows, RowMapping mapping) {
    this.server = server;

    this.rows = rows;
    List<SourceColumn> computed =
        mapping.columns().stream()
            .filter(column -> isComputed(table, column) && !isConstant(table, column))
            .toList();
    outputs =
        mapping.withColumns(
            Stream.concat(
                    computed.stream(),
                    Stream.of(
                        SourceColumn.computed(
                            FLAG,
                            "CASE WHEN " + rows.condition().text() + "\n THEN 1 ELSE 0 END",
                            PostgresType.parse("integer"))))
                .toList());
    String used = outputs.columns().stream().map(SourceColumn::sql).collect(joining(" "));
    generated =
        table.columns().stream()
            .filter(
                column -> column.is(LoggedTable.LoggedColumn.GENERATED) && mentions(used, column))
            .toList();
    String all =
        used
            + generated.stream()
                .map(column -> " " + column.trait(LoggedTable.LoggedColumn.GENERATED))
                .collect(joining());
    inputs =
        table.columns().stream()
            .filter(
                column -> !column.is(LoggedTable.LoggedColumn.GENERATED) && mentions(all, column))
            .toList();
  }

  /** Such as the name of a shard, which an absent row needs too. */
  static boolean isConstant(LoggedTable table, SourceColumn column) {
    return column.sql().matches("CAST\\(E?'([^']|'')*' AS text\\)") && isComputed(table, column);
  }

  private static boolean isComputed(LoggedTable table, SourceColumn column) {
    return WalRows.find(table, column)
        .map(logged -> logged.is(LoggedTable.LoggedColumn.GENERATED))
        .orElse(!column.isAlwaysNull() && !column.sql().startsWith("\""));
  }

  private static boolean mentions(String sql, LoggedTable.LoggedColumn column) {
    return mentions(sql, column.name().replace("\"", "\"\""), "(?![\\w$])");
  }

  private static boolean mentions(String sql, String name, String followedBy) {
    return Pattern.compile("(?iu)(?<![\\w$])" + Pattern.quote(name) + followedBy)
        .matcher(sql)
        .find();
  }

  boolean isNeeded() {
    return outputs.columns().size() > 1 || !rows.isWhole();
  }

  List<LoggedTable.LoggedColumn> inputs() {
    return inputs;
  }

  /** The log shows only the table's own rows, so the user's SQL may depend on nothing else. */
  void check() throws IOException {
    if (!isNeeded()) {
      return;
    }
    List<String> functions =
        server.texts(
            "SELECT DISTINCT proname FROM pg_proc WHERE provolatile <> 'i' AND pronamespace <>"
                + " 'pg_catalog'::regnamespace");
    for (SourceColumn column : outputs.columns()) {
      String code = column.sql().replaceAll("'[^']*'", "");
      boolean filter = column.name().equals(FLAG);
      if (code.replaceAll("\"[^\"]*\"", "").matches("(?is).*\\b(select|table)\\b.*")
          || (filter && column.isVolatile())
          || functions.stream().anyMatch(name -> mentions(code, name, "\"?\\s*\\("))) {
        throw new UsageException(
            "%s has a subquery or a function that is not immutable, so its result could change with"
                + " no change in the log. Use only the row's own columns, or a --check-column in"
                + " place of --changes wal.",
            filter ? "--where" : "--add-column " + column.name());
      }
    }
    try {
      evaluate(new JsonArray());
    } catch (JdbcException e) {
      if (e.isTransient()) {
        throw e;
      }
      throw new LadleException(
          e,
          "PostgreSQL cannot work out --where or --add-column for a row of %s from the log: %s. Use"
              + " the table's own columns, each without its schema.",
          rows.relation().name(),
          e.said());
    }
  }

  private static String typed(String value, LoggedTable.LoggedColumn column) {
    return ", CAST("
        + value
        + " AS "
        + column.trait(WalCatalog.CAST)
        + ")"
        + (column.is(WalCatalog.COLLATE) ? " COLLATE " + column.trait(WalCatalog.COLLATE) : "")
        + " AS "
        + PostgresText.quote(column.name());
  }

  /** Returns one row for each of these. Its last column is 1 if that meets the condition. */
  Batch evaluate(JsonArray logged) throws IOException {
    String given =
        "SELECT n AS \"ladle row\""
            + IntStream.range(0, inputs.size())
                .mapToObj(i -> typed("v ->> " + i, inputs.get(i)))
                .collect(joining())
            + " FROM json_array_elements("
            + PostgresText.literal(logged.toString())
            + ") WITH ORDINALITY AS logged (v, n)";
    return server.selector.select(
        outputs,
        "(SELECT *"
            + generated.stream()
                .map(column -> typed(column.trait(LoggedTable.LoggedColumn.GENERATED), column))
                .collect(joining())
            + " FROM ("
            + given
            + ") AS given) AS "
            + PostgresText.quote(rows.relation().name())
            + " ORDER BY \"ladle row\"");
  }
}
