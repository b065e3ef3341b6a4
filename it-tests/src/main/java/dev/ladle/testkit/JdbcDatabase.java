package dev.ladle.testkit;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;

/** A database of any make, reached through its driver. */
public record JdbcDatabase(String url, String user, String password) {
  /** Returns the options that connect Ladle to it. */
  public List<String> login() {
    return password.isEmpty()
        ? List.of("--connect", url, "--username", user)
        : List.of("--connect", url, "--username", user, "--password", password);
  }

  public JdbcDatabase as(String other) {
    return new JdbcDatabase(url, other, "");
  }

  public Connection connect() throws SQLException {
    return DriverManager.getConnection(url, user, password);
  }

  /** Runs the statements on one connection. */
  public JdbcDatabase execute(String... statements) throws SQLException {
    try (Connection connection = connect();
        Statement statement = connection.createStatement()) {
      for (String each : statements) {
        statement.execute(each);
      }
    }
    return this;
  }

  /** Returns each row as its values with {@code |} between them. */
  public List<String> rows(String query) throws SQLException {
    try (Connection connection = connect()) {
      return Duck.rows(connection, query);
    }
  }
}
