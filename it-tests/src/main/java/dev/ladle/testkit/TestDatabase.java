package dev.ladle.testkit;

import dev.ladle.testkit.servers.MySqlServer;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** A new, empty database. */
public record TestDatabase(MySqlServer server, String name) {
  private static final AtomicInteger CREATED = new AtomicInteger();

  public static TestDatabase create() throws IOException, SQLException {
    return on(Servers.mysql());
  }

  public static TestDatabase on(MySqlServer server) throws SQLException {
    TestDatabase database = new TestDatabase(server, "test" + CREATED.incrementAndGet());
    server.execute("", "CREATE DATABASE " + database.name + " CHARACTER SET utf8mb4");
    return database;
  }

  public String url() {
    return server.url(name);
  }

  /** The options that connect Ladle to it. */
  public List<String> login() {
    return List.of("--connect", url(), "--username", "root");
  }

  /** The same, to a server whose clock stands at this instant. */
  public List<String> loginAt(Instant clock) {
    return List.of(
        "--connect",
        url() + "?sessionVariables=timestamp=" + clock.getEpochSecond(),
        "--username",
        "root");
  }

  public Connection connect() throws SQLException {
    return server.connect(name);
  }

  public TestDatabase execute(String script) throws SQLException {
    server.execute(name, script);
    return this;
  }

  /** Each row as its values with {@code |} between them. */
  public List<String> rows(String query) throws SQLException {
    try (Connection connection = connect()) {
      return Duck.rows(connection, query);
    }
  }
}
