package dev.ladle.extractor.jdbc.connection;

import dev.ladle.common.run.Tasks;
import dev.ladle.extractor.jdbc.types.JdbcValues;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.source.ResultReader;
import dev.ladle.extractor.source.RowMapper;
import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * One borrowed connection, in a transaction. Every failure leaves it as a {@link JdbcException}.
 */
public final class JdbcSession implements AutoCloseable {
  /** Work on the connection itself. */
  public interface Work<T> {
    T run(Connection connection) throws SQLException, IOException;
  }

  private static final Map<JdbcSession, Thread> BUSY = new ConcurrentHashMap<>();
  // Drivers hold this many rows at once. Large objects are fetched one by one by most, but not by
  // all.

  private static final int FETCH_ROWS = 1000;
  private final JdbcPool database;
  private final Connection pooled;
  private final Connection connection;
  private volatile @Nullable Statement running;
  private volatile boolean discarded;
  private boolean writing;
  private boolean begun;
  private boolean closed;

  /** {@code connection} lacks the pool's wrappers, which would cost a call for every value read. */
  JdbcSession(JdbcPool database, Connection pooled, Connection connection) {
    this.database = database;
    this.pooled = pooled;
    this.connection = connection;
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

  public <T> T use(Work<T> work) throws IOException {
    BUSY.put(this, Thread.currentThread());
    try {
      Tasks.checkNotStopped();
      if (!begun) {
        begun = true;
        begin();
      }
      return work.run(connection);
    } catch (SQLException e) {
      JdbcException failure = database.failure(e);
      if (failure.isTransient()) {
        discarded = true;
      }
      Tasks.checkNotStopped();
      throw failure;
    } finally {
      running = null;
      BUSY.remove(this);
    }
  }

  private void begin() throws SQLException {
    String beginning = database.dialect().beginning().orElse(null);
    if (beginning != null) {
      try (Statement statement = connection.createStatement()) {
        statement.execute(beginning);
      }
    }
  }

  /** Leaves Ladle's settings out of the first transaction. */
  public void keepServersSettings() {
    begun = true;
  }

  /** Returns the first rows of a result, or all of them if {@code most} is 0. */
  public <T> List<T> list(Sql query, int most, RowMapper<T> mapper) throws IOException {
    List<T> rows = new ArrayList<>();
    query(
        query,
        most,
        FETCH_ROWS,
        result -> {
          while (result.next()) {
            rows.add(mapper.map(result));
          }
        });
    return rows;
  }

  /**
   * Reads a result of any size. {@code rowBytes} is an estimate, which bounds the driver's buffer.
   */
  public void stream(Sql query, long rowBytes, ResultReader reader) throws IOException {
    query(
        query,
        0,
        (int) Math.max(1, Math.min(5 * FETCH_ROWS, (4 << 20) / Math.max(1, rowBytes))),
        reader);
  }

  private void query(Sql given, int most, int fetchRows, ResultReader reader) throws IOException {
    Sql query = database.dialect().inline(given);
    use(
        open -> { // A question mark in the user's SQL is a parameter only to a prepared statement.
          try (Statement statement =
              query.values().isEmpty()
                  ? open.createStatement()
                  : open.prepareStatement(query.text())) {
            running = statement;
            statement.setMaxRows(most);
            statement.setFetchSize(most == 0 ? fetchRows : Math.min(most, fetchRows));
            for (int i = 0; i < query.values().size(); i++) {
              database
                  .values()
                  .bind(
                      (PreparedStatement) statement,
                      i + 1,
                      JdbcValues.objectOf(query.values().get(i)));
            }
            try (ResultSet result =
                query.values().isEmpty()
                    ? statement.executeQuery(query.text())
                    : ((PreparedStatement) statement).executeQuery()) {
              reader.read(result);
            }
          }
          return true;
        });
  }

  /** Returns how many rows the statement changed. */
  public long execute(String statement) throws IOException {
    return run(statement, rows -> {}).orElse(0);
  }

  /** Runs any statement, and returns how many rows it changed, if it says so. */
  public OptionalLong run(String written, ResultReader reader) throws IOException {
    return use(
        open -> {
          try (Statement statement = open.createStatement()) {
            running = statement;
            statement.setFetchSize(FETCH_ROWS);
            OptionalLong changed = OptionalLong.empty();
            for (boolean rows = statement.execute(written);
                rows || statement.getUpdateCount() >= 0;
                rows = statement.getMoreResults()) {
              if (rows) {
                reader.read(statement.getResultSet());
              } else {
                changed = OptionalLong.of(changed.orElse(0) + statement.getUpdateCount());
              }
            }
            return changed;
          }
        });
  }

  /**
   * Lets this transaction write to a table. Unless {@link #endWriting} follows, the connection is
   * not used again.
   */
  public void beginWriting(Relation table) throws IOException {
    for (String statement : database.dialect().beforeWriting(table)) {
      writing = true;
      execute(statement);
    }
  }

  public void endWriting(Relation table) throws IOException {
    for (String statement : database.dialect().afterWriting(table)) {
      execute(statement);
    }
    writing = false;
  }

  public void commit() throws IOException {
    use(
        open -> {
          open.commit();
          begun = false;
          return true;
        });
  }

  public void rollback() throws IOException {
    begun = true;
    use(
        open -> {
          open.rollback();
          begun = false;
          return true;
        });
  }

  /** Keeps this connection, with its settings, from going back to the pool. */
  public void discardAfterUse() {
    discarded = true;
  }

  /** Ends the statement at work, and the connection with it. */
  public void abort() {
    discarded = true;
    Statement statement = running;
    try {
      try {
        database.dialect().cancel(connection);
        if (statement != null) {
          statement.cancel();
        }
      } finally {
        connection.abort(Runnable::run);
      }
    } catch (SQLException
        | AbstractMethodError
            endedOrUnable) { // The statement is over, or the driver has no way to end it.
    }
  }

  @Override
  public void close() {
    if (closed) {
      return;
    }
    closed = true;
    // Some drivers commit when a connection is closed.

    try {
      if (!connection.getAutoCommit()) {
        connection.rollback();
      }
    } catch (SQLException lost) {
      discarded = true;
    }
    database.takeBack(pooled, !discarded && !writing);
  }
}
