package dev.ladle.extractor.jdbc.connection;

import dev.ladle.common.run.Tasks;
import dev.ladle.common.run.Waits;
import dev.ladle.extractor.jdbc.types.JdbcValues;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.source.ResultReader;
import dev.ladle.extractor.source.RowMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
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
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.Stream;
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
  private final AtomicBoolean disconnected = new AtomicBoolean();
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
    BUSY.entrySet().stream()
        .filter(busy -> busy.getValue().isInterrupted())
        .map(Map.Entry::getKey)
        .collect(Collectors.groupingBy(JdbcSession::dialect))
        .forEach(Dialect::abort);
  }

  /** Returns the sessions for whose statements this thread waits. */
  public static Stream<JdbcSession> ofThisThread() {
    return BUSY.entrySet().stream()
        .filter(busy -> busy.getValue().equals(Thread.currentThread()))
        .map(Map.Entry::getKey);
  }

  public Dialect dialect() {
    return database.dialect();
  }

  /** Is for the dialect alone. Work goes through {@link #use}. */
  public Connection connection() {
    return connection;
  }

  public <T> T use(Work<T> work) throws IOException {
    BUSY.put(this, Thread.currentThread());
    Waits.Wait wait =
        Waits.on(() -> "a statement in " + database.login().product() + " at " + database.login());
    try (wait) {
      Tasks.checkNotStopped();
      if (!begun) {
        begun = true;
        begin();
      }
      return work.run(connection);
    } catch (SQLException e) {
      JdbcException failure = database.failure(e);
      // A connection that was dropped has no statement left, and after a restart its id is
      // another's.
      if (failure.isReadTimeout()) {
        abort();
      }
      discarded |= failure.isTransient() || failure.isConnectionLost();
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

  /** Returns every row of a small result. */
  public <T> List<T> list(Sql query, RowMapper<T> mapper) {
    try {
      return list(query, 0, mapper);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns the first rows of a result, or all of them if {@code most} is 0. */
  public <T> List<T> list(Sql query, int most, RowMapper<T> mapper) throws IOException {
    List<T> rows = new ArrayList<>();
    query(
        query,
        most,
        FETCH_ROWS,
        false,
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
        true,
        reader);
  }

  /** Reads a result of any size, whose rows are small or come one at a time. */
  public void stream(Sql query, ResultReader reader) throws IOException {
    stream(query, 1, reader);
  }

  private void query(Sql given, int most, int fetchRows, boolean streamed, ResultReader reader)
      throws IOException {
    Sql query = dialect().inline(given);
    use(
        open -> {
          try (Statement statement = dialect().statement(open, query, streamed)) {
            running = statement;
            if (most > 0) {
              statement.setMaxRows(most);
            }
            statement.setFetchSize(
                dialect().fetchSize(most == 0 ? fetchRows : Math.min(most, fetchRows), streamed));
            for (int i = 0; i < query.values().size(); i++) {
              database
                  .values()
                  .bind(
                      (PreparedStatement) statement,
                      i + 1,
                      JdbcValues.objectOf(query.values().get(i)));
            }
            long start = System.nanoTime();
            ResultSet result =
                statement instanceof PreparedStatement prepared
                    ? prepared.executeQuery()
                    : statement.executeQuery(query.text());
            database.answered(System.nanoTime() - start);
            if (streamed) {
              read(result, reader);
            } else {
              reader.read(result);
            }
          }
          return true;
        });
  }

  /** Closing an unfinished result would first read every remaining row. */
  private void read(ResultSet rows, ResultReader reader) throws SQLException, IOException {
    try {
      reader.read(rows);
    } catch (IOException | RuntimeException | Error e) {
      abort();
      throw e;
    } catch (SQLException e) {
      JdbcException failure = database.failure(e);
      if (failure.isConnectionLost() && !failure.isReadTimeout()) {
        disconnect();
      } else {
        abort();
      }
      throw e;
    }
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
            statement.setFetchSize(dialect().fetchSize(FETCH_ROWS, true));
            OptionalLong changed = OptionalLong.empty();
            for (boolean rows = statement.execute(written);
                rows || statement.getUpdateCount() >= 0;
                rows = statement.getMoreResults()) {
              if (rows) {
                read(statement.getResultSet(), reader);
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
    end(true);
  }

  public void rollback() throws IOException {
    begun = true;
    end(false);
  }

  /**
   * Where each statement is its own transaction, a longer one was begun in SQL, and must end so.
   */
  private void end(boolean commits) throws IOException {
    use(
        open -> {
          if (open.getAutoCommit()) {
            try (Statement statement = open.createStatement()) {
              statement.execute(commits ? "COMMIT" : "ROLLBACK");
            }
          } else if (commits) {
            open.commit();
          } else {
            open.rollback();
          }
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
    if (!disconnected.get()) {
      dialect().abort(List.of(this));
    }
  }

  void cancelStatement() throws SQLException {
    Statement statement = running;
    if (statement != null) {
      statement.cancel();
    }
  }

  /** Closes the socket without a word to the server. It returns false if that was done before. */
  public boolean disconnect() {
    discarded = true;
    boolean first = !disconnected.getAndSet(true);
    try {
      connection.abort(Runnable::run);
    } catch (SQLException | AbstractMethodError closedOrUnable) {
      // The pool closes whatever is left.
    }
    return first;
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
      } else if (discarded || writing) {
        // The pool closes it only later, and its locks would stay until then.
        disconnect();
      }
    } catch (SQLException lost) {
      discarded = true;
    }
    database.takeBack(pooled, !discarded && !writing);
  }
}
