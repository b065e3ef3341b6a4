package dev.ladle.it.verify;

import static java.util.stream.Collectors.joining;

import dev.ladle.testkit.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * Writes to the table {@code t} at random, as its owner would, under a clock that the test sets.
 */
final class Application implements AutoCloseable {
  private static final List<String> INTEGERS = List.of("SMALLINT", "MEDIUMINT", "INT", "BIGINT");

  private final Random random;
  private final boolean textKey;
  private final Connection writer;
  private final Connection slowWriter;
  private final Map<String, Integer> integerColumns = new TreeMap<>(Map.of("n", 0));
  private int keys = 2000;
  private int columnsAdded;

  Application(TestDatabase database, Random random, boolean textKey) throws SQLException {
    this.random = random;
    this.textKey = textKey;
    database.execute(
        "CREATE TABLE t (id "
            + (textKey ? "VARCHAR(20)" : "INT")
            + " PRIMARY KEY, n SMALLINT, v VARCHAR(40), amount DECIMAL(12,2), twice DECIMAL(20,2)"
            + " AS (amount * 2), u DATETIME NOT NULL DEFAULT NOW() ON UPDATE NOW(), KEY (u));"
            + Copy.insert(
                "t (id, n, v, amount, u)",
                (textKey ? "CONCAT('key', n)" : "n") + ", n, 'first', n / 4, '2020-01-01'",
                keys));
    writer = database.connect();
    slowWriter = database.connect();
    slowWriter.setAutoCommit(false);
  }

  /** Some inserts, updates and deletes, at moments that include the first and the last. */
  void write(Instant from, int seconds, int statements) throws SQLException {
    List<Integer> moments =
        IntStream.range(0, statements)
            .mapToObj(
                i ->
                    Math.max(
                        0, Math.min(seconds - 1, random.nextInt(seconds * 6 / 5) - seconds / 10)))
            .sorted()
            .toList();
    execute(
        writer,
        moments.stream()
            .map(moment -> at(from.plusSeconds(moment)) + change())
            .collect(joining("", "BEGIN;", "COMMIT")));
  }

  /** Writes that nobody sees until {@link #commitLate}. Nothing else may be written meanwhile. */
  void writeWithoutCommit(Instant moment) throws SQLException {
    execute(slowWriter, at(moment) + insert(++keys) + change() + change());
  }

  void commitLate() throws SQLException {
    slowWriter.commit();
  }

  private static String at(Instant moment) {
    return "SET timestamp = " + moment.getEpochSecond() + ";";
  }

  private String change() {
    int any = 1 + random.nextInt(keys);
    String where = " WHERE id = " + key(any) + ";";
    return switch (random.nextInt(10)) {
      case 0, 1 -> insert(++keys);
      case 2 -> insert(any);
      case 3, 4 -> "DELETE FROM t" + where;
      case 5 -> "UPDATE IGNORE t SET id = " + key(textKey ? any : 1 + random.nextInt(keys)) + where;
      case 6 -> "UPDATE t SET v = " + text() + ", amount = amount + 0.01" + where;
      default -> {
        String column = anyIntegerColumn();
        yield "UPDATE t SET "
            + column
            + " = "
            + (random.nextLong() >> (48 - 8 * integerColumns.get(column)))
            + where;
      }
    };
  }

  private String insert(int key) {
    return "REPLACE INTO t (id, v, amount) VALUES ("
        + key(key)
        + ", "
        + text()
        + ", "
        + random.nextInt(1000)
        + ");";
  }

  private String key(int number) {
    return textKey
        ? "'" + List.of("key", "KEY", "Kéy").get(random.nextInt(3)) + number + "'"
        : Integer.toString(number);
  }

  private String text() {
    return List.of("NULL", "''", "'a,b\\n'", "'勺😀'", "'" + random.nextInt() + "'")
        .get(random.nextInt(5));
  }

  private String anyIntegerColumn() {
    return List.copyOf(integerColumns.keySet()).get(random.nextInt(integerColumns.size()));
  }

  /** Adds, widens or drops a column, none of which touches a stamp. */
  void alter() throws SQLException {
    String column = anyIntegerColumn();
    int choice = random.nextInt(3);
    if (choice == 0 && integerColumns.size() > 1) {
      integerColumns.remove(column);
      execute(writer, "ALTER TABLE t DROP " + column);
    } else if (choice == 1 && integerColumns.get(column) < INTEGERS.size() - 1) {
      execute(
          writer,
          "ALTER TABLE t MODIFY "
              + column
              + " "
              + INTEGERS.get(integerColumns.merge(column, 1, Integer::sum)));
    } else {
      integerColumns.put("c" + ++columnsAdded, 0);
      execute(
          writer,
          "ALTER TABLE t ADD c"
              + columnsAdded
              + " SMALLINT NOT NULL DEFAULT "
              + random.nextInt(100)
              + " AFTER id");
    }
  }

  /** Changes a column in every row and no stamp, in one of the ways that only the catalog shows. */
  void replaceColumn() throws SQLException {
    execute(
        writer,
        random.nextBoolean()
            ? "ALTER TABLE t MODIFY twice DECIMAL(20,2) AS (amount * " + (2 + ++columnsAdded) + ")"
            : "ALTER TABLE t ADD next VARCHAR(40) AFTER v; UPDATE t SET next = 'next"
                + random.nextInt()
                + "', u = u; ALTER TABLE t DROP v; ALTER TABLE t RENAME COLUMN next TO v");
  }

  /** Swaps or reloads the table, with other values under the same stamps. */
  void replaceTable() throws SQLException {
    execute(
        writer,
        "CREATE TABLE next LIKE t;"
            + copy("t", "next")
            + "; UPDATE next SET amount = amount + 1, u = u;"
            + (random.nextBoolean()
                ? "DROP TABLE t; RENAME TABLE next TO t"
                : "TRUNCATE t;" + copy("next", "t") + "; DROP TABLE next"));
  }

  /** A correction that no window finds. */
  void correctWithoutStamp() throws SQLException {
    execute(writer, "UPDATE t SET amount = amount + 1, u = u");
  }

  /**
   * Removes some rows until {@link #bringRowsBack}. The columns must stay as they are meanwhile.
   */
  void takeRowsAway() throws SQLException {
    String some = " WHERE CRC32(id) % 50 = " + random.nextInt(50);
    execute(
        writer, "CREATE TABLE away LIKE t;" + copy("t", "away") + some + "; DELETE FROM t" + some);
  }

  void bringRowsBack() throws SQLException {
    execute(writer, copy("away", "t") + "; DROP TABLE away");
  }

  private String copy(String from, String to) {
    String columns = "id, v, amount, u, " + String.join(", ", integerColumns.keySet());
    return "INSERT IGNORE INTO " + to + " (" + columns + ") SELECT " + columns + " FROM " + from;
  }

  /** A query for every cell, which MySQL and DuckDB print alike. */
  String everyCell() {
    return "SELECT id, v, amount, twice, CONCAT(u, ''), "
        + String.join(", ", integerColumns.keySet())
        + " FROM t";
  }

  private static void execute(Connection connection, String script) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(script);
    }
  }

  @Override
  public void close() throws SQLException {
    try (writer;
        slowWriter) {
      slowWriter.rollback();
    }
  }
}
