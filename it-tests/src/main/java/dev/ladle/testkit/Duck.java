package dev.ladle.testkit;

import static java.util.Objects.requireNonNullElse;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/** Reads Ladle's Parquet with DuckDB. */
public final class Duck {
  private Duck() {}

  /** Runs a query in which {@code t} is the partition. Values have {@code |} between them. */
  public static List<String> rows(Path partition, String query) throws SQLException {
    try (Connection connection = DriverManager.getConnection("jdbc:duckdb:");
        Statement statement = connection.createStatement()) {
      statement.execute(
          "SET TimeZone = 'UTC'; CREATE VIEW t AS FROM read_parquet('"
              + partition.toString().replace("'", "''")
              + "/*.parquet', hive_partitioning = false)");
      return rows(connection, query);
    }
  }

  /** Runs a query that names its own files. */
  public static List<String> query(String query) throws SQLException {
    try (Connection connection = DriverManager.getConnection("jdbc:duckdb:")) {
      return rows(connection, query);
    }
  }

  /** Every row, ordered by every column. */
  public static List<String> rows(Path partition) throws SQLException {
    return rows(partition, "SELECT COLUMNS(*)::VARCHAR FROM (FROM t ORDER BY ALL)");
  }

  public static List<String> rows(Connection connection, String query) throws SQLException {
    List<String> rows = new ArrayList<>();
    try (Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(query)) {
      while (result.next()) {
        StringJoiner row = new StringJoiner("|");
        for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
          row.add(requireNonNullElse(result.getString(column), "NULL"));
        }
        rows.add(row.toString());
      }
    }
    return rows;
  }

  public static void execute(String sql) throws SQLException {
    try (Connection connection = DriverManager.getConnection("jdbc:duckdb:");
        Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }
}
