package dev.ladle.load;

import dev.ladle.mysql.Catalog;
import dev.ladle.mysql.Database;
import dev.ladle.mysql.MySqlException;
import dev.ladle.mysql.Relation;
import dev.ladle.mysql.Session;
import dev.ladle.mysql.Sql;
import dev.ladle.run.LadleException;
import dev.ladle.run.Reporter;
import dev.ladle.run.UsageException;
import dev.ladle.run.Words;
import java.io.IOException;
import java.io.InterruptedIOException;

/** A table that gathers the rows of an export, so that they reach the target in one transaction. */
record StagingTable(Database database, Relation table, Relation target) {
  static StagingTable prepare(
      Database database, Destination.Staging wanted, Relation target, Reporter reporter)
      throws IOException {
    Relation table = new Catalog(database).table(wanted.name());
    if (table.from().equalsIgnoreCase(target.from())) {
      throw new UsageException(
          "--staging-table names the target itself. Make another: CREATE TABLE "
              + Sql.quote(target.name() + "_staging")
              + " LIKE "
              + Sql.quote(target.name())
              + ";");
    }
    // A view could show the target, which clearing would then empty.
    if (!table.isTable()) {
      throw new LadleException("--staging-table " + table.name() + " is a view. Name a table.");
    }
    if (!target.isInnoDb()) {
      reporter.warning(
          target.name()
              + " is not an InnoDB table, so a failure in the last step can leave some of the rows"
              + " in it.");
    }
    try (Session session = database.session()) {
      if (wanted.clear()) {
        session.execute("SET SESSION sql_safe_updates = 0");
        session.execute("DELETE FROM " + table.from());
      } else if (!session
          .list(Sql.of("SELECT 1 FROM " + table.from() + " LIMIT 1"), row -> true)
          .isEmpty()) {
        throw new LadleException(
            "--staging-table "
                + table.name()
                + " is not empty. Add --clear-staging-table to delete its rows.");
      }
    }
    return new StagingTable(database, table, target);
  }

  void moveToTarget(ChunkWriter.Plan plan, long rows) throws IOException {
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
              "Something else is using "
                  + table.name()
                  + ", which did not hold just the "
                  + Words.count(rows, "row")
                  + " of this export. Give each export a staging table of its own.");
        }
      } catch (LadleException e) {
        throw new LadleException(e.getMessage() + " " + afterFailure(), e);
      }
      try {
        session.execute("COMMIT");
      } catch (MySqlException | InterruptedIOException e) {
        throw new LadleException(
            e.getMessage()
                + " The rows reached "
                + target.name()
                + " if "
                + table.name()
                + " is empty, and otherwise none did.",
            e);
      }
    }
  }

  String afterFailure() {
    return (target.isInnoDb()
            ? target.name() + " is untouched; run"
            : "Check " + target.name() + ", then run")
        + " again with --clear-staging-table.";
  }
}
