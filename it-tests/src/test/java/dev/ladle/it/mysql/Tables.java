package dev.ladle.it.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.ladle.testkit.TestDatabase;
import java.io.IOException;
import java.io.InputStream;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;

/** Tables for tests, in SQL that every supported server takes. */
public final class Tables {
  private Tables() {}

  /** A database that holds {@code every_type}. */
  static TestDatabase everyType() throws IOException, SQLException {
    try (InputStream script = Tables.class.getResourceAsStream("/types/every-type.sql")) {
      return TestDatabase.create().execute(new String(script.readAllBytes(), UTF_8));
    }
  }

  /** What follows FROM to give {@code n} the values 1 to {@code count}. */
  public static String numbers(int count) {
    String digits =
        IntStream.range(0, 10)
            .mapToObj(digit -> "SELECT " + digit + " d")
            .collect(joining(" UNION ALL ", "(", ")"));
    List<Integer> places =
        IntStream.range(0, Integer.toString(count - 1).length()).boxed().toList();
    return "(SELECT 1 + "
        + places.stream()
            .map(place -> "p" + place + ".d * " + (long) Math.pow(10, place))
            .collect(joining(" + "))
        + " n FROM "
        + places.stream().map(place -> digits + " p" + place).collect(joining(", "))
        + " HAVING n <= "
        + count
        + " ORDER BY n) numbers";
  }

  /**
   * A database whose table {@code t} has the ids 1 to {@code rows}, with {@code s} equal to each.
   */
  static TestDatabase numbered(int rows) throws IOException, SQLException {
    return TestDatabase.create()
        .execute(
            "CREATE TABLE t (id INT PRIMARY KEY, s INT, pad CHAR(64), KEY (s));"
                + "INSERT INTO t SELECT n, n, SHA2(n, 256) FROM "
                + numbers(rows)
                + "; ANALYZE TABLE t");
  }

  /** Gives the server the rules of America/Toronto for 2024, and returns a login in that zone. */
  static List<String> loginInToronto(TestDatabase database) throws SQLException {
    database.execute(
        """
        INSERT IGNORE INTO mysql.time_zone VALUES (9001, 'N');
        INSERT IGNORE INTO mysql.time_zone_name VALUES ('America/Toronto', 9001);
        INSERT IGNORE INTO mysql.time_zone_transition_type
          VALUES (9001, 0, -18000, 0, 'EST'), (9001, 1, -14400, 1, 'EDT');
        INSERT IGNORE INTO mysql.time_zone_transition
          VALUES (9001, 1699164000, 0), (9001, 1710054000, 1), (9001, 1730613600, 0);
        """);
    return List.of(
        "--connect",
        database.url() + "?sessionVariables=time_zone='America/Toronto'",
        "--username",
        "root");
  }
}
