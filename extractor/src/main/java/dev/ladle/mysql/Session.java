package dev.ladle.mysql;

import com.mysql.cj.jdbc.JdbcConnection;
import com.zaxxer.hikari.HikariDataSource;
import dev.ladle.run.Tasks;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;

/** One borrowed connection. Every failure leaves it as a {@link MySqlException}. */
public final class Session implements AutoCloseable {
  /** Makes a value of the current row. */
  public interface RowMapper<T> {
    T map(ResultSet row) throws SQLException;
  }

  /** Reads a result to its end. */
  public interface ResultReader {
    void read(ResultSet rows) throws SQLException, IOException;
  }

  /** Work on the connection itself. */
  public interface Work<T> {
    T run(Connection connection) throws SQLException, IOException;
  }

  private static final Map<Session, Thread> BUSY = new ConcurrentHashMap<>();

  private final Login login;
  private final HikariDataSource pool;
  private final Connection pooled;
  private final JdbcConnection connection;
  private final long id;
  private volatile boolean discarded;

  Session(Login login, HikariDataSource pool, Connection pooled) throws SQLException {
    this.login = login;
    this.pool = pool;
    this.pooled = pooled;
    // The pool's wrappers would cost a call for every value read.
    this.connection = pooled.unwrap(JdbcConnection.class);
    this.id = connection.getId();
  }

  /** Ends the statements of interrupted threads, which a socket read does not notice. */
  public static void abortInterrupted() {
    BUSY.forEach(
        (session, thread) -> {
          if (thread.isInterrupted()) {
            session.abort();
          }
        });
  }

  public <T> List<T> list(Sql query, RowMapper<T> mapper) {
    try {
      return use(
          open -> {
            List<T> rows = new ArrayList<>();
            // Not every SHOW can be prepared.
            try (Statement statement =
                    query.values().isEmpty() ? open.createStatement() : prepare(query);
                ResultSet result =
                    statement instanceof PreparedStatement prepared
                        ? prepared.executeQuery()
                        : statement.executeQuery(query.text())) {
              while (result.next()) {
                rows.add(mapper.map(result));
              }
            }
            return rows;
          });
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public void execute(String statement) throws IOException {
    use(
        open -> {
          try (Statement plain = open.createStatement()) {
            return plain.execute(statement);
          }
        });
  }

  /** Reads a result of any size row by row, over the binary protocol. */
  public void stream(Sql query, ResultReader reader) throws IOException {
    use(
        open -> {
          try (PreparedStatement statement = prepare(query)) {
            statement.setFetchSize(Integer.MIN_VALUE);
            boolean complete = false;
            try {
              reader.read(statement.executeQuery());
              complete = true;
            } finally {
              // Closing an unfinished result would first read every remaining row.
              if (!complete) {
                abort();
              }
            }
          }
          return true;
        });
  }

  public <T> T use(Work<T> work) throws IOException {
    BUSY.put(this, Thread.currentThread());
    try {
      Tasks.checkNotStopped();
      return work.run(connection);
    } catch (SQLException e) {
      MySqlException failure = MySqlException.of(e, login);
      if (failure.isPassing()) {
        discarded = true;
      }
      Tasks.checkNotStopped();
      throw failure;
    } finally {
      BUSY.remove(this);
    }
  }

  private PreparedStatement prepare(Sql query) throws SQLException {
    PreparedStatement statement = connection.serverPrepareStatement(query.text());
    for (int i = 0; i < query.values().size(); i++) {
      query.values().get(i).bind(statement, i + 1);
    }
    return statement;
  }

  /** Keeps this connection, with its locks and transaction, from going back to the pool. */
  public void discardAfterUse() {
    discarded = true;
  }

  private void abort() {
    discarded = true;
    Properties impatient = login.driverProperties();
    impatient.put("connectTimeout", "2000");
    impatient.put("socketTimeout", "2000");
    try {
      connection.abort(Runnable::run);
      // The server notices a closed socket only when it next has a row to send.
      try (Connection other = DriverManager.getConnection(login.url(), impatient);
          Statement kill = other.createStatement()) {
        kill.execute("KILL QUERY " + id);
      }
    } catch (SQLException alreadyOver) {
      // The statement has ended, or the server cannot be reached to end it.
    }
  }

  @Override
  public void close() {
    try {
      if (discarded) {
        connection.abort(Runnable::run);
        pool.evictConnection(pooled);
      } else {
        pooled.close();
      }
    } catch (SQLException e) {
      pool.evictConnection(pooled);
    }
  }
}
