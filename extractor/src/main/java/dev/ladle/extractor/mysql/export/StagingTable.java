package dev.ladle.extractor.mysql.export;

import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Warning;
import dev.ladle.common.run.Words;
import dev.ladle.extractor.export.ExportMode;
import dev.ladle.extractor.mysql.connection.ConnectionPool;
import dev.ladle.extractor.mysql.connection.MySqlException;
import dev.ladle.extractor.mysql.connection.Session;
import dev.ladle.extractor.mysql.metadata.MySqlMetadata;
import dev.ladle.extractor.mysql.types.MySqlSyntax;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.Sql;
import java.io.IOException;
import java.io.InterruptedIOException;

/** A table that gathers the rows of an export, so that they reach the target in one transaction. */
record StagingTable(ConnectionPool database, Relation table, Relation target) {
  static StagingTable prepare(
      ConnectionPool database, ExportMode.Staging wanted, Relation target, Reporter reporter)
      throws IOException {
    StagingTable staging = find(database, wanted, target, reporter);
    if (wanted.clear()) {
      try (Session session = database.session()) {
        session.execute("SET SESSION sql_safe_updates = 0");
        session.execute("DELETE FROM " + staging.table.from());
      }
    }
    return staging;
  }

  /** Checks that the table can serve, and changes nothing. */
  static StagingTable find(
      ConnectionPool database, ExportMode.Staging wanted, Relation target, Reporter reporter) {
    Relation table = new MySqlMetadata(database).table(wanted.name());
    if (table.from().equalsIgnoreCase(target.from())) {
      throw new UsageException(
          "--staging-table names the target itself. Make another: CREATE TABLE %s LIKE %s;",
          MySqlSyntax.quote(target.name() + "_staging"), MySqlSyntax.quote(target.name()));
    }
    // A view could show the target, which clearing would then empty.
    if (!table.isTable()) {
      throw new LadleException("--staging-table " + table.name() + " is a view. Name a table.");
    }
    if (!target.isTransactional()) {
      reporter.warning(
          Warning.NOT_TRANSACTIONAL,
          target.name()
              + " is not an InnoDB table, so a failure in the last step can leave some of the rows"
              + " in it.");
    }
    if (!wanted.clear()
        && !database
            .list(Sql.of("SELECT 1 FROM " + table.from() + " LIMIT 1"), row -> true)
            .isEmpty()) {
      throw new LadleException(
          "--staging-table "
              + table.name()
              + " is not empty. Add --clear-staging-table to delete its rows.");
    }
    return new StagingTable(database, table, target);
  }

  void moveToTarget(BatchWriter.Plan plan, long rows) throws IOException {
    String columns = RowStatement.columnList(plan.fields());
    try (Session session = database.session()) {
      session.discardAfterUse();
      session.execute(plan.settings());
      session.execute("START TRANSACTION");
      try {
        long moved =
            session.execute(
                "INSERT INTO "
                    + target.from()
                    + " ("
                    + columns
                    + ") SELECT "
                    + columns
                    + " FROM "
                    + table.from());
        if (moved != rows || session.execute("DELETE FROM " + table.from()) != rows) {
          throw new LadleException(
              "Something else is using %s, which did not hold just the %s of this export. Give each"
                  + " export a staging table of its own.",
              table.name(), Words.count(rows, "row"));
        }
      } catch (LadleException e) {
        throw new LadleException(e.getMessage() + " " + afterFailure(), e);
      }
      try {
        session.execute("COMMIT");
      } catch (MySqlException | InterruptedIOException e) {
        throw new LadleException(
            e,
            "%s The rows reached %s if %s is empty, and otherwise none did.",
            e.getMessage(),
            target.name(),
            table.name());
      }
    }
  }

  String afterFailure() {
    return (target.isTransactional()
            ? target.name() + " is untouched; run"
            : "Check " + target.name() + ", then run")
        + " again with --clear-staging-table.";
  }
}
