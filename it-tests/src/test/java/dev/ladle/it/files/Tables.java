package dev.ladle.it.files;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** A DuckDB database that writes other writers' Parquet and says what Ladle's should hold. */
final class Tables implements AutoCloseable {
  private final Connection connection = DriverManager.getConnection("jdbc:duckdb:");

  Tables() throws SQLException {
    execute("SET TimeZone = 'UTC'; SET threads = 1");
  }

  static String parquet(Path directory) {
    return "read_parquet('" + directory + "/*.parquet', hive_partitioning = false)";
  }

  void execute(String script) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(script);
    }
  }

  Path write(String query, Path directory, String... options) throws IOException, SQLException {
    Files.createDirectories(directory);
    execute(
        "COPY ("
            + query
            + ") TO '"
            + directory.resolve("data.parquet")
            + "' ("
            + String.join(", ", options)
            + (options.length > 0 ? ", " : "")
            + "FORMAT parquet)");
    return directory;
  }

  /** The query's rows, ordered by every column. */
  List<String> rows(String query) throws SQLException {
    List<String> rows = new ArrayList<>();
    String shown =
        "SELECT coalesce(COLUMNS(*)::VARCHAR, 'NULL') FROM (FROM (" + query + ") ORDER BY ALL)";
    try (Statement statement = connection.createStatement();
        ResultSet result =
            statement.executeQuery("SELECT concat_ws('|', *COLUMNS(*)) FROM (" + shown + ")")) {
      while (result.next()) {
        rows.add(result.getString(1));
      }
    }
    return rows;
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }
}
