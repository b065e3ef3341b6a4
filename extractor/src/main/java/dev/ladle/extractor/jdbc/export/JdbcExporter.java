package dev.ladle.extractor.jdbc.export;

import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Reporter;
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
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Writes batches of rows through any driver, in parallel. */
public class JdbcExporter implements Exporter {
  protected final JdbcPool database;
  protected final ExportMode mode;
  private final SourceMetadata metadata;
  private final ExportTarget described;
  private final Relation target;
  private final Reporter reporter;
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

  protected JdbcColumn field(SourceColumn column, ColumnType source, Zone zone) {
    return new JdbcColumn(column, source, zone);
  }

  /**
   * Returns the statement that calls a procedure, with {@link Sql#INLINE_MARK} for its name and
   * arguments.
   */
  protected String call() {
    return "{call " + Sql.INLINE_MARK + "}";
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

  /**
   * Writes a batch as fast as the driver can, and returns how many rows matched nothing. It returns
   * empty if the rows must be written singly.
   */
  protected OptionalLong writeTogether(
      JdbcSession session,
      Relation into,
      List<JdbcColumn> fields,
      JdbcStatements statements,
      List<List<@Nullable Object>> rows)
      throws IOException {
    if (statements.steps().size() > 1 || mode instanceof ExportMode.Call) {
      return OptionalLong.empty();
    }
    JdbcStatements.Step step = statements.steps().get(0);
    int[] counts =
        session.use(
            connection -> {
              try (PreparedStatement statement = connection.prepareStatement(step.text())) {
                for (List<@Nullable Object> row : rows) {
                  bindRow(statement, step, fields, row);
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

  private void bindRow(
      PreparedStatement statement,
      JdbcStatements.Step step,
      List<JdbcColumn> fields,
      List<@Nullable Object> row)
      throws SQLException {
    for (int i = 0; i < step.order().size(); i++) {
      int field = step.order().get(i);
      bind(statement, i + 1, fields.get(field).column().type(), row.get(field));
    }
  }

  private List<JdbcColumn> fields(Rows rows) {
    UpdateKey.warnIfUnindexed(mode, target, database.login().product(), reporter);
    return IntStream.range(0, rows.columns().size())
        .mapToObj(i -> field(rows.columns().get(i), rows.schema().type(i), rows.zone()))
        .toList();
  }

  @Override
  public final Checked check(Rows rows) throws IOException {
    List<JdbcColumn> fields = fields(rows);
    ExportMode.Staging staging = mode.staging();
    if (staging != null) {
      JdbcStaging.find(database, metadata, staging, target);
    }
    JdbcStatements statements =
        JdbcStatements.of(mode, target, fields, database.dialect(), this::call);
    for (JdbcStatements.Step step : statements.steps()) {
      database.ask(
          session ->
              session.use(
                  connection -> {
                    try (PreparedStatement statement =
                        connection.prepareStatement(
                            step.text())) { // Many drivers send a statement to the server only when
                      // they are asked about it.

                      return Optional.ofNullable(statement.getMetaData());
                    }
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
    ExportMode.Staging wanted = mode.staging();
    JdbcStaging staging =
        wanted == null ? null : JdbcStaging.find(database, metadata, wanted, target).emptied();
    Relation into = staging == null ? target : staging.table();
    JdbcStatements statements =
        JdbcStatements.of(mode, into, fields, database.dialect(), this::call);
    ExportRun run = new ExportRun(mode, target, reporter);
    run.writeAll(
        rows,
        writers,
        batch -> write(batch, into, fields, statements, run),
        JdbcSession::abortInterrupted,
        staging == null ? null : staging.afterFailure());
    if (staging != null) {
      staging.moveToTarget(rows.columns(), run.committed());
    }
    return run.report(fields);
  }

  private void write(
      ExportBatch batch,
      Relation into,
      List<JdbcColumn> fields,
      JdbcStatements statements,
      ExportRun run)
      throws IOException {
    List<List<@Nullable Object>> rows = ExportColumn.values(fields, batch);
    AtomicInteger tries = new AtomicInteger();
    database.retrying(
        reporter,
        session -> { // Writers can deadlock with each other, so a second try runs alone.
          java.util.concurrent.locks.Lock lock =
              tries.getAndIncrement() == 0 ? turn.readLock() : turn.writeLock();
          lock.lock();
          try {
            session.beginWriting(into);
            OptionalLong missed;
            try {
              missed = writeTogether(session, into, fields, statements, rows);
            } catch (JdbcException e) {
              if (e.isTransient()) {
                throw e;
              } // A batch does not say which row was at fault.

              missed = OptionalLong.empty();
            }
            if (missed.isEmpty()) {
              session.rollback();
              session.beginWriting(into);
              missed = OptionalLong.of(writeSingly(session, batch, fields, statements, rows));
            }
            session.endWriting(into);
            run.commit(rows.size(), missed.getAsLong(), session::commit);
            return true;
          } finally {
            lock.unlock();
          }
        });
  }

  private long writeSingly(
      JdbcSession session,
      ExportBatch batch,
      List<JdbcColumn> fields,
      JdbcStatements statements,
      List<List<@Nullable Object>> rows)
      throws IOException {
    AtomicInteger done = new AtomicInteger();
    List<JdbcStatements.Step> steps = statements.steps();
    try {
      return session.use(
          connection -> {
            try (PreparedStatement first = connection.prepareStatement(steps.get(0).text());
                PreparedStatement second =
                    steps.size() == 1 ? null : connection.prepareStatement(steps.get(1).text())) {
              long missed = 0;
              for (List<@Nullable Object> row : rows) {
                bindRow(first, steps.get(0), fields, row);
                if (!first.execute() && first.getUpdateCount() == 0) {
                  missed++;
                  if (second != null) {
                    bindRow(second, steps.get(1), fields, row);
                    second.execute();
                  }
                }
                done.incrementAndGet();
              }
              return missed;
            }
          });
    } catch (JdbcException e) {
      if (e.isTransient() || e.state().startsWith("42")) {
        throw e;
      }
      throw new LadleException(
          e,
          "%s: %s refused the row: %s. Mend the row or the table.",
          batch.place().apply(done.get()),
          database.login().product(),
          e.said());
    }
  }
}
