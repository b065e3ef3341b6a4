package dev.ladle.extractor.mysql.connection;

import com.mysql.cj.jdbc.JdbcConnection;
import dev.ladle.common.run.Tasks;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.source.ResultReader;
import dev.ladle.extractor.source.RowMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;

/** One borrowed connection. Every failure leaves it as a {@link MySqlException}. */
public final class Session implements AutoCloseable {

  /** Work on the connection itself. */
  public interface Work<T> {
    T run(JdbcConnection connection) throws SQLException, IOException;
  }

  private static final Map<Session, Thread> BUSY = new ConcurrentHashMap<>();

  private final ConnectionPool database;
  private final Connection pooled;
  private final JdbcConnection connection;
  private final long id;
  private volatile boolean discarded;
  private final AtomicBoolean cut = new AtomicBoolean();
  private boolean closed;

  Session(ConnectionPool database, Connection pooled) throws SQLException {
    this.database = database;
    this.pooled = pooled;
    // The pool's wrappers would cost a call for every value read.
    this.connection = pooled.unwrap(JdbcConnection.class);
    this.id = connection.getId();
  }

  /** Ends the statements of interrupted threads, which a socket read does not notice. */
  public static void abortInterrupted() {
    Map<ConnectionPool, List<Long>> abandoned = new HashMap<>();
    BUSY.forEach(
        (session, thread) -> {
          if (thread.isInterrupted() && session.cutSocket()) {
            abandoned
                .computeIfAbsent(session.database, database -> new ArrayList<>())
                .add(session.id);
          }
        });
    abandoned.forEach(ConnectionPool::kill);
  }

  /** True if the server is at work on the statement for which this thread waits. */
  static boolean serverWorksForThisThread() {
    return BUSY.entrySet().stream()
        .filter(busy -> busy.getValue().equals(Thread.currentThread()))
        .anyMatch(busy -> busy.getKey().database.isWorkingFor(busy.getKey().id));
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

  /** Returns how many rows the statement changed. */
  public long execute(String statement) throws IOException {
    return use(
        open -> {
          try (Statement plain = open.createStatement()) {
            plain.execute(statement);
            return plain.getLargeUpdateCount();
          }
        });
  }

  /** Reads a result of any size row by row, over the binary protocol. */
  public void stream(Sql query, ResultReader reader) throws IOException {
    use(
        open -> {
          try (PreparedStatement statement = prepare(query)) {
            statement.setFetchSize(Integer.MIN_VALUE);
            read(statement.executeQuery(), reader);
          }
          return true;
        });
  }

  /** Runs a statement that the user wrote, and returns how many rows it changed, if it says so. */
  public OptionalLong run(String written, ResultReader reader) throws IOException {
    return use(
        open -> {
          try (Statement statement = open.createStatement()) {
            statement.setFetchSize(Integer.MIN_VALUE);
            OptionalLong changed = OptionalLong.empty();
            for (boolean rows = statement.execute(written);
                rows || statement.getLargeUpdateCount() >= 0;
                rows = statement.getMoreResults()) {
              if (rows) {
                read(statement.getResultSet(), reader);
              } else {
                changed = OptionalLong.of(changed.orElse(0) + statement.getLargeUpdateCount());
              }
            }
            return changed;
          }
        });
  }

  private void read(ResultSet rows, ResultReader reader) throws SQLException, IOException {
    try {
      reader.read(rows);
    } catch (IOException | RuntimeException | Error e) {
      // Closing an unfinished result would first read every remaining row.
      abort();
      throw e;
    } catch (SQLException e) {
      MySqlException failure = MySqlException.of(e, database.login());
      if (failure.isConnectionLost() && !failure.isReadTimeout()) {
        cutSocket();
      } else {
        abort();
      }
      throw e;
    }
  }

  public <T> T use(Work<T> work) throws IOException {
    BUSY.put(this, Thread.currentThread());
    try {
      Tasks.checkNotStopped();
      return work.run(connection);
    } catch (SQLException e) {
      MySqlException failure = MySqlException.of(e, database.login());
      // A connection that was dropped has no statement left, and after a restart its id is
      // another's.
      if (failure.isReadTimeout()) {
        abort();
      }
      if (failure.isTransient() || failure.isConnectionLost()) {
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
      bind(query.values().get(i), statement, i + 1);
    }
    return statement;
  }

  private static void bind(Sql.Value value, PreparedStatement statement, int position)
      throws SQLException {
    switch (value.kind()) {
      case TEXT, NATIONAL_TEXT, DATE, WALL_CLOCK, INSTANT ->
          statement.setString(position, value.text());
      case BYTES -> statement.setBytes(position, HexFormat.of().parseHex(value.text()));
      case DOUBLE -> statement.setDouble(position, Double.parseDouble(value.text()));
      case NUMBER -> {
        BigDecimal number = new BigDecimal(value.text());
        if (number.scale() == 0 && number.unscaledValue().bitLength() < Long.SIZE) {
          statement.setLong(position, number.longValueExact());
        } else {
          statement.setBigDecimal(position, number);
        }
      }
    }
  }

  /** Keeps this connection, with its locks and transaction, from going back to the pool. */
  public void discardAfterUse() {
    discarded = true;
  }

  private void abort() {
    if (cutSocket()) {
      database.kill(List.of(id));
    }
  }

  /** Returns false if that was done before. */
  private boolean cutSocket() {
    discarded = true;
    boolean first = !cut.getAndSet(true);
    try {
      connection.abort(Runnable::run);
    } catch (SQLException alreadyClosed) {
      // Nothing is left to close.
    }
    return first;
  }

  @Override
  public void close() {
    if (!closed) {
      closed = true;
      if (discarded) {
        cutSocket();
      }
      database.takeBack(pooled, !discarded);
    }
  }
}
