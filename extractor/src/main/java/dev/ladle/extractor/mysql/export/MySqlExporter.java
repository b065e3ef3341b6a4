package dev.ladle.extractor.mysql.export;

import com.mysql.cj.conf.PropertyKey;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Warning;
import dev.ladle.common.run.Words;
import dev.ladle.extractor.export.ExportBatch;
import dev.ladle.extractor.export.ExportColumn;
import dev.ladle.extractor.export.ExportMode;
import dev.ladle.extractor.export.ExportResult;
import dev.ladle.extractor.export.ExportTarget;
import dev.ladle.extractor.export.Exporter;
import dev.ladle.extractor.export.UpdateKey;
import dev.ladle.extractor.mysql.connection.ConnectionPool;
import dev.ladle.extractor.mysql.connection.Session;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.write.ExportRun;
import java.io.IOException;
import java.time.ZoneOffset;
import java.util.List;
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

  private static List<MySqlColumn> fields(Rows rows) {
    return IntStream.range(0, rows.columns().size())
        .mapToObj(i -> new MySqlColumn(rows.columns().get(i), rows.schema().type(i), rows.zone()))
        .toList();
  }

  @Override
  public Checked check(Rows rows) throws IOException {
    checkKey();
    List<MySqlColumn> fields = fields(rows);
    if (mode instanceof ExportMode.Insert insert && insert.staging() != null) {
      StagingTable.find(database, insert.staging(), target, reporter);
    }
    String statement = RowStatement.of(mode, target, fields).text(1);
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
      count += ExportColumn.values(fields, batch).size();
    }
    return new Checked(count, statement);
  }

  @Override
  public ExportResult export(Rows rows, int writers) throws IOException {
    checkKey();
    List<MySqlColumn> fields = fields(rows);
    MySqlColumn id =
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
    ExportRun run = new ExportRun(mode, target, reporter);
    run.writeAll(
        rows,
        writers,
        new BatchWriter(database, plan, run, reporter)::write,
        Session::abortInterrupted,
        staging == null ? null : staging.afterFailure());
    if (staging != null) {
      staging.moveToTarget(plan, run.committed());
    }
    if (id != null && !keepsZero && id.zeros() > 0 && !(mode instanceof ExportMode.Update)) {
      reporter.warning(
          Warning.NEW_IDS,
          "MySQL gave a new %s to %s with 0 there, as it does for Sqoop. To keep the 0, export"
              + " Parquet, or name the column in --update-key.",
          counter,
          Words.count(id.zeros(), "row"));
    }
    return run.report(fields);
  }

  private boolean counterIsInKey() {
    return mode.key().stream().anyMatch(name -> name.equalsIgnoreCase(counter));
  }

  private void checkKey() {
    if (mode instanceof ExportMode.Update) {
      UpdateKey.warnIfUnindexed(mode, target, "MySQL", reporter);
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
  private String settings(List<MySqlColumn> fields, boolean keepsZero) {
    String settings =
        "SET SESSION sql_mode = CONCAT_WS(',', NULLIF(@@sql_mode, ''), 'STRICT_ALL_TABLES"
            + (keepsZero ? ",NO_AUTO_VALUE_ON_ZERO')" : "')");
    if (fields.stream().noneMatch(MySqlColumn::sendsInstants)
        || !fields.stream().filter(MySqlColumn::isTimestamp).allMatch(MySqlColumn::sendsInstants)) {
      return settings;
    }
    // The present offset keeps NOW() right, and has no repeated hour for two instants to share.
    ZoneOffset offset =
        database.one(
            Sql.of("SELECT TIMESTAMPDIFF(SECOND, UTC_TIMESTAMP(), NOW())"),
            row -> ZoneOffset.ofTotalSeconds(row.getInt(1)));
    return settings + ", time_zone = '" + offset.getId().replace("Z", "+00:00") + "'";
  }
}
