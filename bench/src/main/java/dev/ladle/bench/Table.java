package dev.ladle.bench;

import static java.util.stream.Collectors.joining;

import dev.ladle.testkit.servers.MySqlServer;
import dev.ladle.testkit.servers.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDate;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.stream.LongStream;

/**
 * The table {@code orders} in a database of its own.
 *
 * @param reshape statements to run after {@code orders.sql}
 */
record Table(MySqlServer server, String database, long size, String reshape) {
  Table(MySqlServer server, String database, long size) {
    this(server, database, size, "");
  }

  Table load() throws IOException, SQLException {
    return load("");
  }

  Table loadUnlogged() throws IOException, SQLException {
    return load("SET sql_log_bin = 0;");
  }

  private Table load(String settings) throws IOException, SQLException {
    System.err.printf(Locale.ROOT, "Loading %,d rows into %s%n", size, database);
    server.execute("", "CREATE DATABASE " + database);
    change(settings + "SET @rows = " + size + ";\n" + Resources.text("orders.sql") + reshape);
    return this;
  }

  /**
   * Makes a table of so many copies of this one under new keys, which is quicker than generating
   * it.
   */
  Table repeated(String other, int times) throws SQLException {
    System.err.printf(Locale.ROOT, "Copying %,d rows into %s%n", size * times, other);
    server.execute("", "CREATE DATABASE " + other);
    Table copy = new Table(server, other, size * times);
    String rest = columns().keySet().stream().skip(1).collect(joining(", "));
    copy.change(
        "CREATE TABLE orders LIKE "
            + database
            + ".orders; DROP INDEX lastmodify_time ON orders;"
            + LongStream.range(0, times)
                .mapToObj(
                    number ->
                        "INSERT INTO orders SELECT id + %d, %s FROM %s.orders;"
                            .formatted(number * size, rest, database))
                .collect(joining())
            + "CREATE INDEX lastmodify_time ON orders (lastmodify_time); ANALYZE TABLE orders;");
    return copy;
  }

  void live(Night night, LocalDate day) throws IOException, SQLException {
    change(night.script(day));
  }

  /** Flushes too, or the server would write its dirty pages during a timed run. */
  void change(String script) throws SQLException {
    server.execute(database, script + "FLUSH TABLES orders FOR EXPORT; UNLOCK TABLES");
  }

  String url() {
    return server.url(database);
  }

  /** Each column's name and a type that DuckDB knows too, in the table's order. */
  Map<String, String> columns() throws SQLException {
    Map<String, String> columns = new LinkedHashMap<>();
    try (Connection connection = server.connect(database);
        Statement statement = connection.createStatement();
        ResultSet column = statement.executeQuery("SHOW COLUMNS FROM orders")) {
      while (column.next()) {
        columns.put(
            column.getString("Field"), column.getString("Type").replace("mediumtext", "text"));
      }
    }
    return columns;
  }

  Rows rows() throws IOException, SQLException {
    return rowsWhere("TRUE");
  }

  /** The server writes the rows out itself, so no contender's code has a part in the reference. */
  Path dump(String condition) throws IOException, SQLException {
    Path directory = Files.createTempDirectory("reference");
    server.execute(
        database,
        "SELECT * FROM orders WHERE %s INTO OUTFILE '%s' FIELDS TERMINATED BY ',' ESCAPED BY ''"
            .formatted(condition, directory.resolve("part-0")));
    return directory;
  }

  Rows rowsWhere(String condition) throws IOException, SQLException {
    Path directory = dump(condition);
    Rows rows = Rows.read(directory, Format.MYSQL_OUTFILE, columns());
    Programs.delete(directory);
    return rows;
  }

  static String changedOn(LocalDate day) {
    return "lastmodify_time >= '%s' AND lastmodify_time < '%s'".formatted(day, day.plusDays(1));
  }
}
