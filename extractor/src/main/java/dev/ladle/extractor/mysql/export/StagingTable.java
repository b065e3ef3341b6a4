package dev.ladle.extractor.mysql.export;

import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Warning;
import dev.ladle.extractor.export.ExportMode;
import dev.ladle.extractor.mysql.connection.ConnectionPool;
import dev.ladle.extractor.mysql.connection.Session;
import dev.ladle.extractor.mysql.metadata.MySqlMetadata;
import dev.ladle.extractor.mysql.types.MySqlSyntax;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.write.StagedRows;
import java.io.IOException;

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
    wanted.checkUsable(
        table,
        () ->
            database
                .list(Sql.of("SELECT 1 FROM " + table.from() + " LIMIT 1"), row -> true)
                .isEmpty());
    if (!target.isTransactional()) {
      reporter.warning(
          Warning.NOT_TRANSACTIONAL,
          target.name()
              + " is not an InnoDB table, so a failure in the last step can leave some of the rows"
              + " in it.");
    }

    return new StagingTable(database, table, target);
  }

  void moveToTarget(BatchWriter.Plan plan, long rows) throws IOException {
    String columns = RowStatement.columnList(plan.fields());
    try (Session session = database.session()) {
      session.discardAfterUse();
      session.execute(plan.settings());
      session.execute("START TRANSACTION");
      StagedRows.move(
          table,
          target,
          rows,
          () ->
              session.execute(
                          "INSERT INTO "
                              + target.from()
                              + " ("
                              + columns
                              + ") SELECT "
                              + columns
                              + " FROM "
                              + table.from())
                      == rows
                  && session.execute("DELETE FROM " + table.from()) == rows,
          () -> session.execute("COMMIT"));
    }
  }

  String afterFailure() {
    return StagedRows.afterFailure(target);
  }
}
