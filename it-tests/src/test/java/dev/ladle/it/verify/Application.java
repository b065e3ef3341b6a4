package dev.ladle.it.verify;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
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
abstract class Application implements AutoCloseable {
  static final int FIRST_KEYS = 2000;

  final Random random;
  private final boolean textKey;
  private final Connection writer;
  private final Connection slowWriter;
  private final Map<String, Integer> integerColumns = new TreeMap<>(Map.of("n", 0));
  private int keys = FIRST_KEYS;
  int columnsAdded;

  Application(Connection writer, Connection slowWriter, Random random, boolean textKey)
      throws SQLException {
    this.random = random;
    this.textKey = textKey;
    this.writer = writer;
    this.slowWriter = slowWriter;
    slowWriter.setAutoCommit(false);
  }

  /**
   * Returns the options that connect Ladle to the database, whose clock then stands at this
   * instant.
   */
  abstract List<String> loginAt(Instant clock) throws IOException;

  abstract List<String> rows(String query) throws SQLException;

  /** Returns the statement after which writes get this stamp. */
  abstract String at(Instant moment);

  /** Returns an UPDATE of every row that leaves the stamps alone. */
  abstract String unstamped(String table, String assignment);

  /** Returns an UPDATE of a key, which does nothing if the new key is another row's. */
  abstract String move(String from, String to);

  /** Returns the statement that makes a column hold 16, 24, 32 or 40 bits. */
  abstract String widen(String column, int step);

  abstract String redefineTwice(int factor);

  abstract String createLike(String table);

  /** Returns an INSERT that passes over the keys which the table has. */
  abstract String insertNew(String into, String select);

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
  void writeWithoutCommit(Instant moment) throws IOException, SQLException {
    loginAt(moment);
    execute(slowWriter, at(moment) + insert(++keys) + change() + change());
  }

  void commitLate() throws SQLException {
    slowWriter.commit();
  }

  private String change() {
    int any = 1 + random.nextInt(keys);
    String where = " WHERE id = " + key(any) + ";";
    return switch (random.nextInt(10)) {
      case 0, 1 -> insert(++keys);
      case 2 -> insert(any);
      case 3, 4 -> "DELETE FROM t" + where;
      case 5 -> move(key(any), key(textKey ? any : 1 + random.nextInt(keys)));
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
    return "DELETE FROM t WHERE id = "
        + key(key)
        + "; INSERT INTO t (id, v, amount) VALUES ("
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
    } else if (choice == 1 && integerColumns.get(column) < 3) {
      execute(writer, widen(column, integerColumns.merge(column, 1, Integer::sum)));
    } else {
      integerColumns.put("c" + ++columnsAdded, 0);
      execute(
          writer,
          "ALTER TABLE t ADD c"
              + columnsAdded
              + " SMALLINT NOT NULL DEFAULT "
              + random.nextInt(100)
              + placeOfNewColumn());
    }
  }

  /** Changes a column in every row and no stamp, in one of the ways that only the catalog shows. */
  void replaceColumn() throws SQLException {
    execute(
        writer,
        random.nextBoolean()
            ? redefineTwice(2 + ++columnsAdded)
            : "ALTER TABLE t ADD next VARCHAR(40)"
                + placeOfNewColumn()
                + ";"
                + unstamped("t", "next = 'next" + random.nextInt() + "'")
                + "; ALTER TABLE t DROP v; ALTER TABLE t RENAME COLUMN next TO v");
  }

  /** Swaps or reloads the table, with other values under the same stamps. */
  void replaceTable() throws SQLException {
    execute(
        writer,
        createLike("next")
            + copy("t", "next", "")
            + unstamped("next", "amount = amount + 1")
            + (random.nextBoolean()
                ? "; DROP TABLE t; ALTER TABLE next RENAME TO t"
                : "; TRUNCATE t;" + copy("next", "t", "") + "DROP TABLE next"));
  }

  /** A correction that no window finds. */
  void correctWithoutStamp() throws SQLException {
    execute(writer, unstamped("t", "amount = amount + 1"));
  }

  /**
   * Removes some rows until {@link #bringRowsBack}. The columns must stay as they are meanwhile.
   */
  void takeRowsAway() throws SQLException {
    String some = " WHERE MD5(CONCAT(id)) LIKE '%02x%%'".formatted(random.nextInt(256));
    execute(writer, createLike("away") + copy("t", "away", some) + "DELETE FROM t" + some);
  }

  void bringRowsBack() throws SQLException {
    execute(writer, copy("away", "t", "") + "DROP TABLE away");
  }

  private String copy(String from, String to, String where) {
    String columns = "id, v, amount, u, " + String.join(", ", integerColumns.keySet());
    return insertNew(to + " (" + columns + ")", "SELECT " + columns + " FROM " + from + where)
        + ";";
  }

  /** A query for every cell, which the database and DuckDB print alike. */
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
  public void close() throws IOException, SQLException {
    try (writer;
        slowWriter) {
      slowWriter.rollback();
    }
  }

  String placeOfNewColumn() {
    return "";
  }
}
