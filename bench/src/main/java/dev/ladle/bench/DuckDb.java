package dev.ladle.bench;

import java.io.File;
import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import org.duckdb.DuckDBDriver;

/** DuckDB through its JDBC driver: the reader of every output, and in its own process a peer. */
public final class DuckDb {
  private static final String ANTI_JOIN =
      """
      SET threads = 2;
      SET preserve_insertion_order = false;
      COPY (SELECT * FROM %1$s AS snapshot ANTI JOIN %2$s AS increment USING (id)
            UNION ALL SELECT * FROM %2$s)
      TO '%3$s' (FORMAT parquet, COMPRESSION snappy, PER_THREAD_OUTPUT, FILENAME_PATTERN 'part-{i}')
      """;

  private DuckDb() {}

  /** Runs the script in the first argument. */
  public static void main(String[] arguments) throws SQLException {
    try (Connection connection = connect();
        Statement statement = connection.createStatement()) {
      statement.execute(arguments[0]);
    }
  }

  static Contender merge(Warehouse warehouse, LocalDate day, Output output) throws IOException {
    return running(
        "DuckDB anti-join",
        ANTI_JOIN.formatted(
            Format.PARQUET.scan(warehouse.snapshot(day.minusDays(1)).local()),
            Format.PARQUET.scan(warehouse.increment(day).local()),
            output.directory().address()),
        output);
  }

  static Contender running(String name, String script, Output... outputs) {
    return new Contender(
        name,
        List.of(
            PeerJars.JAVA,
            "-cp",
            PeerJars.holding(DuckDb.class)
                + File.pathSeparator
                + PeerJars.holding(DuckDBDriver.class),
            DuckDb.class.getName(),
            script),
        outputs);
  }

  static List<String> firstRow(String query) throws SQLException {
    try (Connection connection = connect();
        Statement statement = connection.createStatement();
        ResultSet row = statement.executeQuery(query)) {
      row.next();
      List<String> cells = new ArrayList<>();
      for (int i = 1; i <= row.getMetaData().getColumnCount(); i++) {
        cells.add(String.valueOf(row.getObject(i)));
      }
      return cells;
    }
  }

  private static Connection connect() throws SQLException {
    return DriverManager.getConnection("jdbc:duckdb:;autoinstall_known_extensions=false");
  }
}
