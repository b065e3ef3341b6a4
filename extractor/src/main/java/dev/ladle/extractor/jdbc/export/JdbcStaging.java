package dev.ladle.extractor.jdbc.export;

import static java.util.stream.Collectors.joining;

import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Words;
import dev.ladle.extractor.export.ExportMode;
import dev.ladle.extractor.jdbc.connection.JdbcPool;
import dev.ladle.extractor.jdbc.connection.JdbcSession;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.Selection;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.source.SourceException;
import dev.ladle.extractor.source.SourceMetadata;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.List;

/** A table that gathers the rows of an export, so that they reach the target in one transaction. */
record JdbcStaging(JdbcPool database, Relation table, Relation target, boolean atomic) {
  /** Checks that the table can serve, and changes nothing. */
  static JdbcStaging find(
      JdbcPool database,
      SourceMetadata metadata,
      ExportMode.Staging wanted,
      Relation target,
      boolean atomic) {
    Relation table = metadata.table(wanted.name());
    if (table.from().equalsIgnoreCase(target.from())) {
      throw new UsageException(
          "--staging-table names the target itself. Make another table with the same columns.");
    }
    wanted.checkUsable(table, () -> !metadata.exists(Selection.all(table)));
    return new JdbcStaging(database, table, target, atomic);
  }

  void empty(JdbcExporter.Transactions transactions) throws IOException {
    try (JdbcSession session = database.session()) {
      transactions.begin(session, table);
      session.execute("DELETE FROM " + table.from());
      session.endWriting(table);
      session.commit();
    }
  }

  void moveToTarget(JdbcExporter.Transactions transactions, List<SourceColumn> written, long rows)
      throws IOException {
    String columns = written.stream().map(SourceColumn::sql).collect(joining(", "));
    try (JdbcSession session = database.session()) {
      try {
        transactions.begin(session, target);
        if (session.execute(
                    "INSERT INTO "
                        + target.from()
                        + " ("
                        + columns
                        + ")"
                        + database.dialect().insertOptions()
                        + " SELECT "
                        + columns
                        + " FROM "
                        + table.from())
                != rows
            || session.execute("DELETE FROM " + table.from()) != rows) {
          throw new LadleException(
              "Something else is using %s, which did not hold just the %s of this export. Give each"
                  + " export a staging table of its own.",
              table.name(), Words.count(rows, "row"));
        }
      } catch (LadleException e) {
        throw new LadleException(e.getMessage() + " " + afterFailure(), e).like(e);
      }
      try {
        session.commit();
      } catch (SourceException | InterruptedIOException e) {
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
    return (atomic ? target.name() + " is untouched; run" : "Check " + target.name() + ", then run")
        + " again with --clear-staging-table.";
  }
}
