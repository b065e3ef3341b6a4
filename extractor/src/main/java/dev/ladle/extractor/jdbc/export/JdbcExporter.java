package dev.ladle.extractor.jdbc.export;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Warning;
import dev.ladle.extractor.export.ExportBatch;
import dev.ladle.extractor.export.ExportColumn;
import dev.ladle.extractor.export.ExportMode;
import dev.ladle.extractor.export.ExportResult;
import dev.ladle.extractor.export.ExportTarget;
import dev.ladle.extractor.export.Exporter;
import dev.ladle.extractor.export.UpdateKey;
import dev.ladle.extractor.jdbc.connection.JdbcException;
import dev.ladle.extractor.jdbc.connection.JdbcPool;
import dev.ladle.extractor.jdbc.connection.JdbcSession;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.SourceType;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.schema.Zone;
import dev.ladle.extractor.source.SourceMetadata;
import dev.ladle.extractor.write.ExportRun;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Writes batches of rows through any driver, in parallel, and each in one transaction. */
public class JdbcExporter implements Exporter {
  /** Begins a transaction that writes to a table. */
  public interface Transactions {
    void begin(JdbcSession session, Relation table) throws IOException;
  }

  /** How one export's rows are written. */
  public record Writing(
      Relation into,
      List<JdbcColumn> fields,
      JdbcStatements statements,
      Transactions transactions,
      Origin origin,
      ExportRun run) {}

  protected final JdbcPool database;
  protected final ExportMode mode;
  protected final Reporter reporter;
  private final SourceMetadata metadata;
  private final ExportTarget described;
  private final Relation target;
  private final ReadWriteLock turn = new ReentrantReadWriteLock(true);

  public JdbcExporter(
      JdbcPool database,
      SourceMetadata metadata,
      ExportTarget described,
      ExportMode mode,
      Reporter reporter) {
    this.database = database;
    this.metadata = metadata;
    this.described = described;
    this.target = described.relation();
    this.mode = mode;
    this.reporter = reporter;
  }

  @Override
  public final ExportTarget target() {
    return described;
  }

  @Override
  public final Checked check(Rows rows) throws IOException {
    List<JdbcColumn> fields = fields(rows);
    staging();
    JdbcStatements statements =
        JdbcStatements.of(mode, target, fields, database.dialect(), this::call);
    for (JdbcStatements.Step step : statements.steps()) {
      database.ask(
          session ->
              session.use(
                  connection -> {
                    checkStatement(connection, step.text());
                    return true;
                  }));
    }
    long count = 0;
    for (ExportBatch batch; (batch = rows.batches().next()) != null; ) {
      count += ExportColumn.values(fields, batch).size();
    }
    return new Checked(count, statements.text());
  }

  @Override
  public final ExportResult export(Rows rows, int writers) throws IOException {
    List<JdbcColumn> fields = fields(rows);
    Transactions transactions = transactions(fields, rows.origin());
    JdbcStaging staging = staging();
    if (staging != null && requireNonNull(mode.staging()).clear()) {
      staging.empty(transactions);
    }
    Relation into = staging == null ? target : staging.table();
    ExportRun run = new ExportRun(mode, target, reporter);
    Writing writing =
        new Writing(
            into,
            fields,
            JdbcStatements.of(mode, into, fields, database.dialect(), this::call),
            transactions,
            rows.origin(),
            run);
    run.writeAll(
        rows,
        writers,
        batch -> write(writing, batch),
        JdbcSession::abortInterrupted,
        staging == null ? null : staging.afterFailure());
    if (staging != null) {
      staging.moveToTarget(transactions, rows.columns(), run.committed());
    }
    finish(writing);
    return run.report(fields);
  }

  private List<JdbcColumn> fields(Rows rows) {
    checkKey();
    return IntStream.range(0, rows.columns().size())
        .mapToObj(i -> field(rows.columns().get(i), rows.schema().type(i), rows.zone()))
        .toList();
  }

  private @Nullable JdbcStaging staging() {
    ExportMode.Staging wanted = mode.staging();
    if (wanted == null) {
      return null;
    }
    JdbcStaging staging = JdbcStaging.find(database, metadata, wanted, target, canUndo(target));
    if (!staging.atomic()) {
      reporter.warning(
          Warning.NOT_TRANSACTIONAL,
          "%s has no transactions, so a failure in the last step can leave some of the rows in it.",
          target.name());
    }
    return staging;
  }

  private void write(Writing writing, ExportBatch batch) throws IOException {
    List<List<@Nullable Object>> rows = ExportColumn.values(writing.fields, batch);
    AtomicInteger tries = new AtomicInteger();
    database.retrying(
        reporter,
        session -> {
          // Writers can deadlock with each other, so a second try runs alone.
          java.util.concurrent.locks.Lock lock =
              tries.getAndIncrement() == 0 ? turn.readLock() : turn.writeLock();
          lock.lock();
          try {
            writing.transactions.begin(session, writing.into);
            commit(
                session,
                writing,
                rows.size(),
                canUndo(writing.into)
                    ? writeUndoably(session, writing, batch, rows)
                    : writeForGood(session, writing, batch, rows));
            return true;
          } finally {
            lock.unlock();
          }
        });
  }

  private static void commit(JdbcSession session, Writing writing, int rows, long missed)
      throws IOException {
    session.endWriting(writing.into);
    writing.run.commit(rows, missed, session::commit);
  }

  /** Returns how many rows matched nothing. */
  private long writeUndoably(
      JdbcSession session, Writing writing, ExportBatch batch, List<List<@Nullable Object>> rows)
      throws IOException {
    try {
      OptionalLong missed = writeTogether(session, writing, rows);
      if (missed.isPresent()) {
        return missed.getAsLong();
      }
    } catch (JdbcException e) {
      // A batch does not say which row was at fault.
      if (e.isTransient() || e.isConnectionLost()) {
        throw e;
      }
    }
    session.rollback();
    writing.transactions.begin(session, writing.into);
    return writeSingly(session, writing, batch, rows, new AtomicInteger());
  }

  /** These rows cannot be rolled back, so they are committed and counted, and never retried. */
  private long writeForGood(
      JdbcSession session, Writing writing, ExportBatch batch, List<List<@Nullable Object>> rows)
      throws IOException {
    AtomicInteger done = new AtomicInteger();
    try {
      return writeSingly(session, writing, batch, rows, done);
    } catch (JdbcException | InterruptedIOException e) {
      writing.run.doubt(done.get() + 1L);
      throw new LadleException(String.valueOf(e.getMessage()), e).like(e);
    } catch (LadleException badRow) {
      commit(session, writing, done.get(), 0);
      throw badRow;
    }
  }

  private long writeSingly(
      JdbcSession session,
      Writing writing,
      ExportBatch batch,
      List<List<@Nullable Object>> rows,
      AtomicInteger done)
      throws IOException {
    List<JdbcStatements.Step> steps = writing.statements.steps();
    try {
      return session.use(
          connection -> {
            try (PreparedStatement first = prepareForOneRow(connection, steps.get(0).text());
                PreparedStatement second =
                    steps.size() == 1 ? null : prepareForOneRow(connection, steps.get(1).text())) {
              long missed = 0;
              for (List<@Nullable Object> row : rows) {
                bindRow(first, 1, steps.get(0), writing, row);
                if (!execute(first, writing, row) && first.getUpdateCount() == 0) {
                  missed++;
                  if (second != null) {
                    bindRow(second, 1, steps.get(1), writing, row);
                    execute(second, writing, row);
                  }
                }
                done.incrementAndGet();
              }
              return missed;
            }
          });
    } catch (JdbcException e) {
      if (e.isTransient() || e.isDenied()) {
        throw e;
      }
      throw new LadleException(
          e,
          "%s: %s refused the row: %s. Correct the row or the table.",
          batch.place().apply(done.get()),
          database.login().product(),
          e.said());
    }
  }

  protected final void bindRow(
      PreparedStatement statement,
      int first,
      JdbcStatements.Step step,
      Writing writing,
      List<@Nullable Object> row)
      throws SQLException {
    for (int i = 0; i < step.order().size(); i++) {
      int field = step.order().get(i);
      bind(statement, first + i, writing.fields.get(field).column().type(), row.get(field));
    }
  }

  /**
   * Writes a batch as fast as the driver can, and returns how many rows matched nothing. It returns
   * empty if the rows must be written singly.
   */
  protected OptionalLong writeTogether(
      JdbcSession session, Writing writing, List<List<@Nullable Object>> rows) throws IOException {
    if (writing.statements.steps().size() > 1 || mode instanceof ExportMode.Call) {
      return OptionalLong.empty();
    }
    JdbcStatements.Step step = writing.statements.steps().get(0);
    int[] counts =
        session.use(
            connection -> {
              try (PreparedStatement statement = connection.prepareStatement(step.text())) {
                for (List<@Nullable Object> row : rows) {
                  bindRow(statement, 1, step, writing, row);
                  statement.addBatch();
                }
                return statement.executeBatch();
              }
            });
    boolean unknown =
        mode instanceof ExportMode.Update && IntStream.of(counts).anyMatch(count -> count < 0);
    return unknown
        ? OptionalLong.empty()
        : OptionalLong.of(IntStream.of(counts).filter(count -> count == 0).count());
  }

  protected JdbcColumn field(SourceColumn column, ColumnType source, Zone zone) {
    return new JdbcColumn(column, source, zone);
  }

  protected void checkKey() {
    UpdateKey.warnIfUnindexed(mode, target, database.login().product(), reporter);
  }

  protected Transactions transactions(List<JdbcColumn> fields, Origin origin) {
    return JdbcSession::beginWriting;
  }

  /** True if a rollback is sure to take back what was written. */
  protected boolean canUndo(Relation table) {
    return true;
  }

  /**
   * Returns the statement that calls a procedure, with {@link Sql#INLINE_MARK} for its name and
   * arguments.
   */
  protected String call() {
    return "{call " + Sql.INLINE_MARK + "}";
  }

  /** Many drivers send a statement to the server only when they are asked about it. */
  protected void checkStatement(Connection connection, String text) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(text)) {
      statement.getMetaData();
    }
  }

  protected PreparedStatement prepareForOneRow(Connection connection, String text)
      throws SQLException {
    return connection.prepareStatement(text);
  }

  protected void bind(
      PreparedStatement statement, int position, SourceType type, @Nullable Object value)
      throws SQLException {
    if (value == null) {
      statement.setNull(position, type.jdbcType());
    } else {
      database.values().bind(statement, position, value);
    }
  }

  /** Returns what {@link PreparedStatement#execute} does. */
  protected boolean execute(
      PreparedStatement statement, Writing writing, List<@Nullable Object> row)
      throws SQLException {
    return statement.execute();
  }

  /** Is called once every row is committed. */
  protected void finish(Writing writing) {}
}
