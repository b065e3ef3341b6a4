package dev.ladle.extractor.mysql.read;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Problem;
import dev.ladle.extractor.jdbc.connection.JdbcPool;
import dev.ladle.extractor.mysql.types.MySqlSyntax;
import dev.ladle.extractor.schema.Selection;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.SourceType;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.schema.ValueLosses;
import java.util.HexFormat;
import java.util.List;

/**
 * Finds keys that differ in MySQL and would be stored alike. One such row would replace the other,
 * also where they arrive in different reads.
 */
public final class KeyCollisions {
  private KeyCollisions() {}

  /** Asks MySQL only if the read changed a value of the key. {@code rows} is all that is copied. */
  public static void check(
      JdbcPool database, Selection rows, List<SourceColumn> key, ValueLosses losses) {
    if (key.stream().noneMatch(column -> losses.touch(column.name()))) {
      return;
    }
    String real =
        key.stream()
            .map(KeyCollisions::shown)
            .collect(joining(", ', ', ", "CAST(CONCAT(", ") AS BINARY)"));
    Sql query =
        rows.select(
                "CONVERT(MIN("
                    + real
                    + ") USING utf8mb4), CONVERT(MAX("
                    + real
                    + ") USING utf8mb4)")
            .then(
                key.stream()
                    .map(KeyCollisions::stored)
                    .collect(joining(", ", " GROUP BY ", " HAVING COUNT(*) > 1 LIMIT 1")));
    List<String> pairs =
        database.list(query, row -> "(" + row.getString(1) + ") and (" + row.getString(2) + ")");
    if (!pairs.isEmpty()) {
      throw new LadleException(
              "The keys %s of %s would be stored as one, because an impossible date becomes NULL"
                  + " and a character without a Unicode form becomes ?.",
              pairs.get(0), rows.relation().name())
          .as(Problem.KEY_COLLISION, "MySQL");
    }
  }

  private static String stored(SourceColumn column) {
    if (column.type().isDate()) {
      return "IF(" + MySqlSyntax.isRealDate(column) + ", " + column.sql() + ", NULL)";
    }
    return column.canLoseCharacters()
        ? "CAST(CONVERT(" + column.sql() + " USING utf8mb4) AS BINARY)"
        : column.sql();
  }

  private static String shown(SourceColumn column) {
    String value =
        column.isMasked()
            ? "'(masked)'"
            : column.canLoseCharacters() || column.type().family() == SourceType.Family.BINARY
                ? "CONCAT('0x', HEX(" + column.sql() + "))"
                : "CONVERT(" + column.sql() + " USING utf8mb4)";
    return "CONVERT(X'"
        + HexFormat.of().formatHex((column.name() + "=").getBytes(UTF_8))
        + "' USING utf8mb4), IFNULL("
        + value
        + ", 'NULL')";
  }
}
