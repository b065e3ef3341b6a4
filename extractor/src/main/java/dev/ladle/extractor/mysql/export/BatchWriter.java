package dev.ladle.extractor.mysql.export;

import com.mysql.cj.jdbc.JdbcConnection;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Reporter;
import dev.ladle.extractor.export.ExportBatch;
import dev.ladle.extractor.export.ExportColumn;
import dev.ladle.extractor.mysql.connection.ConnectionPool;
import dev.ladle.extractor.mysql.connection.MySqlException;
import dev.ladle.extractor.mysql.connection.Session;
import dev.ladle.extractor.write.ExportRun;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Writes each batch in one transaction. Many threads may share it. */
final class BatchWriter {
  private static final int DATA_TRUNCATED = 1265;
  private static final int DEPRECATED_SYNTAX = 1287;
  private static final int VALUES_AT_ONCE = 2048;

  private final ConnectionPool database;
  private final Plan plan;
  private final Reporter reporter;
  private final ReadWriteLock turn = new ReentrantReadWriteLock(true);
  private final ExportRun run;

  /**
   * How the rows are written.
   *
   * @param settings a statement that prepares a session
   * @param undoable whether a rollback is sure to take back what was written
   * @param keepsEmptyEnums whether an empty string stands for an ENUM's own empty value
   */
  record Plan(
      List<MySqlColumn> fields,
      RowStatement statement,
      String settings,
      boolean undoable,
      boolean keepsEmptyEnums) {}

  BatchWriter(ConnectionPool database, Plan plan, ExportRun run, Reporter reporter) {
    this.run = run;
    this.database = database;
    this.plan = plan;
    this.reporter = reporter;
  }

  void write(ExportBatch batch) throws IOException {
    List<List<@Nullable Object>> rows = ExportColumn.values(plan.fields, batch);
    AtomicInteger tries = new AtomicInteger();
    database.retrying(
        reporter,
        session -> {
          // Writers can deadlock with each other, so a second try runs alone.
          Lock lock = tries.getAndIncrement() == 0 ? turn.readLock() : turn.writeLock();
          lock.lock();
          boolean ended = false;
          try {
            session.execute(plan.settings);
            session.execute("START TRANSACTION");
            if (plan.undoable) {
              commit(session, rows.size(), writeUndoably(session, batch, rows));
            } else {
              writeForGood(session, batch, rows);
            }
            ended = true;
            return true;
          } finally {
            if (!ended) {
              session.discardAfterUse();
            }
            lock.unlock();
          }
        });
  }

  /** Returns how many rows matched nothing. */
  private long writeUndoably(Session session, ExportBatch batch, List<List<@Nullable Object>> rows)
      throws IOException {
    try {
      return session.use(
          connection ->
              plan.statement.takesManyRows() ? insert(connection, rows) : update(connection, rows));
    } catch (MySqlException e) {
      if (e.isTransient() || e.isConnectionLost()) {
        throw e;
      }
      // A batch does not say which row was at fault.
      session.execute("ROLLBACK");
      session.execute("START TRANSACTION");
      return writeSingly(session, batch, rows, new AtomicInteger());
    }
  }

  /** The driver can join rows into one INSERT too, but encodes each value twice to do so. */
  private long insert(JdbcConnection connection, List<List<@Nullable Object>> rows)
      throws SQLException {
    int most = 1 + VALUES_AT_ONCE / Math.max(1, plan.fields.size());
    for (int from = 0; from < rows.size(); ) {
      int count = Math.min(most, rows.size() - from);
      try (PreparedStatement statement =
          connection.clientPrepareStatement(plan.statement.text(count))) {
        for (; from + count <= rows.size(); from += count) {
          plan.statement.bind(statement, rows.subList(from, from + count));
          statement.execute();
        }
      }
    }
    return 0;
  }

  private long update(JdbcConnection connection, List<List<@Nullable Object>> rows)
      throws SQLException {
    try (PreparedStatement statement = connection.clientPrepareStatement(plan.statement.text(1))) {
      for (List<@Nullable Object> row : rows) {
        plan.statement.bind(statement, List.of(row));
        statement.addBatch();
      }
      return IntStream.of(statement.executeBatch()).filter(count -> count == 0).count();
    }
  }

  /** These rows cannot be rolled back, so they are committed and counted, and never retried. */
  private void writeForGood(Session session, ExportBatch batch, List<List<@Nullable Object>> rows)
      throws IOException {
    AtomicInteger done = new AtomicInteger();
    long missed;
    try {
      missed = writeSingly(session, batch, rows, done);
    } catch (MySqlException | InterruptedIOException e) {
      run.doubt(done.get() + 1L);
      throw new LadleException(String.valueOf(e.getMessage()), e);
    } catch (LadleException badRow) {
      commit(session, done.get(), 0);
      throw badRow;
    }
    commit(session, rows.size(), missed);
  }

  private long writeSingly(
      Session session, ExportBatch batch, List<List<@Nullable Object>> rows, AtomicInteger done)
      throws IOException {
    try {
      return session.use(
          connection -> {
            // The binary protocol also takes a BLOB that is too large to send as hex.
            try (PreparedStatement statement =
                connection.serverPrepareStatement(plan.statement.text(1))) {
              long missed = 0;
              for (List<@Nullable Object> row : rows) {
                plan.statement.bind(statement, List.of(row));
                List<String> emptyEnums = emptyEnums(row);
                if (emptyEnums.isEmpty()) {
                  statement.execute();
                } else {
                  writeWithEmptyEnums(connection, statement, emptyEnums);
                }
                missed += statement.getUpdateCount() == 0 ? 1 : 0;
                done.incrementAndGet();
              }
              return missed;
            }
          });
    } catch (MySqlException e) {
      if (e.isTransient() || e.isDenied()) {
        throw e;
      }
      throw new LadleException(
          e,
          "%s: MySQL refused the row: %s. Mend the row or the table.",
          batch.place().apply(done.get()),
          e.said());
    }
  }

  private List<String> emptyEnums(List<@Nullable Object> row) {
    return IntStream.range(0, row.size())
        .filter(i -> plan.keepsEmptyEnums && plan.fields.get(i).isEmptyEnum(row.get(i)))
        .mapToObj(i -> plan.fields.get(i).column().name())
        .toList();
  }

  /**
   * Strict mode refuses these values, so it is turned off for the row, and any other warning fails
   * it.
   */
  private void writeWithEmptyEnums(
      Connection connection, PreparedStatement statement, List<String> columns)
      throws SQLException {
    try (Statement session = connection.createStatement()) {
      session.execute(
          "SET SESSION sql_mode = "
              + ConnectionPool.sqlModeWithout(
                  "STRICT_ALL_TABLES", "STRICT_TRANS_TABLES", "TRADITIONAL"));
      statement.execute();
      try (ResultSet warning = session.executeQuery("SHOW WARNINGS")) {
        while (warning.next()) {
          int code = warning.getInt("Code");
          String message = warning.getString("Message");
          boolean expected =
              code == DATA_TRUNCATED
                  && columns.stream().anyMatch(column -> message.contains("'" + column + "'"));
          if (!expected
              && code != DEPRECATED_SYNTAX
              && !warning.getString("Level").equals("Note")) {
            run.doubt(plan.undoable ? 0 : 1);
            throw new SQLException(message, "01000", code);
          }
        }
      }
      session.execute(plan.settings);
    }
  }

  private void commit(Session session, int rows, long missed) throws IOException {
    run.commit(rows, missed, () -> session.execute("COMMIT"));
  }
}
