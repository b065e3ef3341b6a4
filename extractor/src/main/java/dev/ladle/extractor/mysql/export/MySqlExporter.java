package dev.ladle.extractor.mysql.export;

import com.mysql.cj.conf.PropertyKey;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Tasks;
import dev.ladle.common.run.Warning;
import dev.ladle.common.run.Words;
import dev.ladle.common.storage.Storage;
import dev.ladle.extractor.export.ExportBatch;
import dev.ladle.extractor.export.ExportMode;
import dev.ladle.extractor.export.ExportResult;
import dev.ladle.extractor.export.ExportTarget;
import dev.ladle.extractor.export.Exporter;
import dev.ladle.extractor.mysql.connection.ConnectionPool;
import dev.ladle.extractor.mysql.connection.Session;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.Sql;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.ZoneOffset;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Writes batches of rows into MySQL, in parallel. */
public final class MySqlExporter implements Exporter {
  private final ConnectionPool database;
  private final ExportMode mode;
  private final ExportTarget described;
  private final Relation target;
  private final @Nullable String counter;
  private final Reporter reporter;

  public MySqlExporter(ConnectionPool database, ExportMode mode, Reporter reporter) {
    this.described = MySqlTargets.describe(database, mode);
    this.counter = described.counter();
    this.database = database;
    this.mode = mode;
    this.target = described.relation();
    this.reporter = reporter;
  }

  @Override
  public ExportTarget target() {
    return described;
  }

  private static List<ExportColumn> fields(Rows rows) {
    return IntStream.range(0, rows.columns().size())
        .mapToObj(i -> new ExportColumn(rows.columns().get(i), rows.schema().type(i), rows.zone()))
        .toList();
  }

  @Override
  public Checked check(Rows rows) throws IOException {
    checkKey();
    List<ExportColumn> fields = fields(rows);
    if (mode instanceof ExportMode.Insert insert && insert.staging() != null) {
      StagingTable.find(database, insert.staging(), target, reporter);
    }
    String statement = RowStatement.of(mode, target, fields).text();
    // The server checks the account's privileges when it prepares a statement.

    database.retrying(
        session ->
            session.use(
                connection -> {
                  connection
                      .getPropertySet()
                      .getBooleanProperty(PropertyKey.emulateUnsupportedPstmts)
                      .setValue(false);
                  connection.serverPrepareStatement(statement).close();
                  return true;
                }));
    long count = 0;
    for (ExportBatch batch; (batch = rows.batches().next()) != null; ) {
      count += BatchWriter.values(fields, batch).size();
    }
    return new Checked(count, statement);
  }

  @Override
  public ExportResult export(Rows rows, int writers) throws IOException {
    checkKey();
    List<ExportColumn> fields = fields(rows);
    ExportColumn id =
        fields.stream()
            .filter(field -> field.column().name().equals(counter))
            .findFirst()
            .orElse(null);
    boolean keepsZero = rows.origin() != Origin.OTHER_TEXT || counterIsInKey();
    if (id != null
        && rows.origin() == Origin.TYPED_FILES
        && !counterIsInKey()
        && target.isUnique(List.of(id.column().name()))) {
      id.refuseSecondZero();
    }
    StagingTable staging =
        mode instanceof ExportMode.Insert insert && insert.staging() != null
            ? StagingTable.prepare(database, insert.staging(), target, reporter)
            : null;
    Relation into = staging == null ? target : staging.table();
    BatchWriter.Plan plan =
        new BatchWriter.Plan(
            fields,
            RowStatement.of(mode, into, fields),
            settings(fields, keepsZero),
            into.isTransactional(),
            rows.origin() != Origin.OTHER_TEXT);
    BatchWriter writer = new BatchWriter(database, plan, reporter);
    try {
      writeAll(rows, writer, writers);
    } catch (LadleException | IOException | UncheckedIOException e) {
      throw new LadleException(
          (e instanceof LadleException ? e.getMessage() : Words.sentence(Storage.reason(e)))
              + " "
              + (staging == null ? whatStays(writer) : staging.afterFailure()),
          e);
    }
    if (staging != null) {
      staging.moveToTarget(plan, writer.committed());
    }
    if (id != null && !keepsZero && id.zeros() > 0 && !(mode instanceof ExportMode.Update)) {
      reporter.warning(
          Warning.NEW_IDS,
          "MySQL gave a new %s to %s with 0 there, as it does for Sqoop. To keep the 0, export"
              + " Parquet, or name the column in --update-key.",
          counter,
          Words.count(id.zeros(), "row"));
    }
    return report(fields, writer);
  }

  private boolean counterIsInKey() {
    List<String> key =
        mode instanceof ExportMode.Upsert upsert
            ? upsert.key()
            : mode instanceof ExportMode.Update update ? update.key() : List.of();
    return key.stream().anyMatch(name -> name.equalsIgnoreCase(counter));
  }

  private void checkKey() {
    if (mode instanceof ExportMode.Update update
        && target.isTable()
        && Relation.names(target.require(update.key(), "--update-key")).stream()
            .noneMatch(target::isIndexed)) {
      reporter.warning(
          Warning.NO_INDEX,
          "No index starts with a column of --update-key, so MySQL scans "
              + target.name()
              + " for each row. Create one.");
    }
    if (mode instanceof ExportMode.Upsert upsert && target.isTable()) {
      List<String> key = Relation.names(target.require(upsert.key(), "--update-key"));
      if (target.indexes().stream()
          .noneMatch(index -> index.unique() && key.containsAll(index.columns()))) {
        String problem =
            "--update-mode allowinsert finds rows by the unique indexes of "
                + target.name()
                + ", and --update-key is not one. Create a unique index on it.";
        if (target.indexes().stream().noneMatch(Relation.Index::unique)) {
          throw new LadleException(problem);
        }
        reporter.warning(Warning.KEY_NOT_UNIQUE, problem);
      }
    }
  }

  // Outside strict mode, MySQL clips a value that does not fit and carries on.
  private String settings(List<ExportColumn> fields, boolean keepsZero) {
    String settings =
        "SET SESSION sql_mode = CONCAT_WS(',', NULLIF(@@sql_mode, ''), 'STRICT_ALL_TABLES"
            + (keepsZero ? ",NO_AUTO_VALUE_ON_ZERO')" : "')");
    if (fields.stream().noneMatch(ExportColumn::sendsInstants)
        || !fields.stream()
            .filter(ExportColumn::isTimestamp)
            .allMatch(ExportColumn::sendsInstants)) {
      return settings;
    }
    // The present offset keeps NOW() right, and has no repeated hour for two instants to share.
    ZoneOffset offset =
        database.one(
            Sql.of("SELECT TIMESTAMPDIFF(SECOND, UTC_TIMESTAMP(), NOW())"),
            row -> ZoneOffset.ofTotalSeconds(row.getInt(1)));
    return settings + ", time_zone = '" + offset.getId().replace("Z", "+00:00") + "'";
  }

  /** After a failure each writer finishes its transaction, so that the count of rows is sure. */
  private void writeAll(Rows rows, BatchWriter writer, int writers) throws IOException {
    AtomicReference<@Nullable Exception> failure = new AtomicReference<>();
    try (Reporter.Progress progress =
        reporter.progress("Writing " + target.name(), rows.estimate())) {
      Tasks.run(
          Collections.nCopies(writers, rows.batches()),
          writers,
          source -> {
            try {
              for (ExportBatch batch; (batch = next(source, failure)) != null; ) {
                writer.write(batch);
                progress.advance(batch.rows().size());
              }
            } catch (IOException | RuntimeException e) {
              failure.compareAndSet(null, e);
            }
            return true;
          },
          Session::abortInterrupted);
    }
    if (failure.get() instanceof IOException e) {
      throw e;
    }
    if (failure.get() instanceof RuntimeException e) {
      throw e;
    }
  }

  private synchronized @Nullable ExportBatch next(
      ExportBatch.Source source, AtomicReference<@Nullable Exception> failure) {
    try {
      return failure.get() == null ? source.next() : null;
    } catch (IOException | RuntimeException e) {
      // The failure is recorded under the lock, before another writer can read past the bad row.
      failure.compareAndSet(null, e);
      return null;
    }
  }

  private String whatStays(BatchWriter writer) {
    return "Rows committed to "
        + target.name()
        + ": "
        + Words.number(writer.committed())
        + (writer.inDoubt() == 0 ? "" : ", and perhaps " + Words.number(writer.inDoubt()) + " more")
        + "."
        + (mode instanceof ExportMode.Insert && writer.committed() + writer.inDoubt() > 0
            ? " Remove them before you run again; --staging-table makes an export all or nothing."
            : "");
  }

  private ExportResult report(List<ExportColumn> fields, BatchWriter writer) {
    for (ExportColumn field : fields) {
      if (field.rounded() > 0) {
        reporter.warning(
            Warning.DIGITS_LOST,
            "Column %s is %s, so %s lost digits after the point. Widen the column to keep them.",
            field.column().name(),
            field.column().type(),
            Words.count(field.rounded(), "value"));
      }
    }
    long unmatched = mode instanceof ExportMode.Update ? writer.unmatched() : 0;
    if (unmatched > 0) {
      reporter.warning(
          Warning.UNMATCHED_ROWS,
          "Left out %s whose --update-key is not in %s. --update-mode allowinsert adds such rows.",
          Words.count(unmatched, "row"),
          target.name());
    }
    return new ExportResult(
        writer.committed(), unmatched, fields.stream().mapToLong(ExportColumn::rounded).sum());
  }
}
