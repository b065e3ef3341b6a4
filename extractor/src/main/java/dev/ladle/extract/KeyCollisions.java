package dev.ladle.extract;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.ladle.mapping.Losses;
import dev.ladle.mysql.Database;
import dev.ladle.mysql.MySqlType;
import dev.ladle.mysql.SourceColumn;
import dev.ladle.mysql.Sql;
import dev.ladle.run.LadleException;
import dev.ladle.run.Remedy;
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
      Database database, Selection rows, List<SourceColumn> key, Losses losses) {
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
          "The keys "
              + pairs.get(0)
              + " of "
              + rows.relation().name()
              + " would be stored as one, because an impossible date becomes NULL and a character"
              + " without a Unicode form becomes ?. Correct them in MySQL"
              + Remedy.firstOffered(", or name other columns with --merge-key")
              + ".");
    }
  }

  private static String stored(SourceColumn column) {
    if (column.type().isDate()) {
      return "IF(" + column.isRealDate() + ", " + column.sql() + ", NULL)";
    }
    return column.canLoseCharacters()
        ? "CAST(CONVERT(" + column.sql() + " USING utf8mb4) AS BINARY)"
        : column.sql();
  }

  private static String shown(SourceColumn column) {
    String value =
        column.canLoseCharacters() || column.type().family() == MySqlType.Family.BINARY
            ? "CONCAT('0x', HEX(" + column.sql() + "))"
            : "CONVERT(" + column.sql() + " USING utf8mb4)";
    return "CONVERT(X'"
        + HexFormat.of().formatHex((column.name() + "=").getBytes(UTF_8))
        + "' USING utf8mb4), IFNULL("
        + value
        + ", 'NULL')";
  }
}
