package dev.ladle.testkit.servers;

import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;

/** A running, throw-away MySQL server whose {@code root} account has an empty password. */
public interface MySqlServer extends AutoCloseable {
  /** Starts the server that {@code -Dladle.mysql} chose, else a container, else a local one. */
  static MySqlServer start(String... serverOptions) throws IOException {
    return MySqlInstallation.chosen().isEmpty() && ContainerMySql.dockerAnswers()
        ? new ContainerMySql(serverOptions)
        : new LocalMySql(MySqlInstallation.findServer(), serverOptions);
  }

  String host();

  int port();

  default String url(String database) {
    return "jdbc:mysql://" + host() + ":" + port() + "/" + database;
  }

  /** A root connection that accepts several statements at once. */
  default Connection connect(String database) throws SQLException {
    return DriverManager.getConnection(
        url(database) + "?allowMultiQueries=true&characterEncoding=UTF-8", "root", "");
  }

  /** Runs a script on one connection. */
  default void execute(String database, String script) throws SQLException {
    try (Connection connection = connect(database);
        Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      statement.execute(script);
    }
  }

  @Override
  void close() throws IOException;
}
