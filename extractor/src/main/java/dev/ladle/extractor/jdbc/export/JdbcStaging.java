package dev.ladle.extractor.jdbc.export;

import static java.util.stream.Collectors.joining;

import dev.ladle.common.run.UsageException;
import dev.ladle.extractor.export.ExportMode;
import dev.ladle.extractor.jdbc.connection.JdbcPool;
import dev.ladle.extractor.jdbc.connection.JdbcSession;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.Selection;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.source.SourceMetadata;
import dev.ladle.extractor.write.StagedRows;
import java.io.IOException;
import java.util.List;

/** A table that gathers the rows of an export, so that they reach the target in one transaction. */
record JdbcStaging(JdbcPool database, Relation table, Relation target) {
  /** Checks that the table can serve, and changes nothing. */
  static JdbcStaging find(
      JdbcPool database, SourceMetadata metadata, ExportMode.Staging wanted, Relation target) {
    Relation table = metadata.table(wanted.name());
    if (table.from().equals(target.from())) {
      throw new UsageException(
          "--staging-table names the target itself. Make another table with the same columns.");
    }
    wanted.checkUsable(
        table,
        () ->
            database
                .ask(session -> session.list(Selection.all(table).select("1"), 1, row -> true))
                .isEmpty());
    return new JdbcStaging(database, table, target);
  }

  JdbcStaging emptied() throws IOException {
    try (JdbcSession session = database.session()) {
      session.execute("DELETE FROM " + table.from());
      session.commit();
    }
    return this;
  }

  void moveToTarget(List<SourceColumn> written, long rows) throws IOException {
    String columns = written.stream().map(SourceColumn::sql).collect(joining(", "));
    try (JdbcSession session = database.session()) {
      session.beginWriting(target);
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
                              + ")"
                              + database.dialect().insertOptions()
                              + " SELECT "
                              + columns
                              + " FROM "
                              + table.from())
                      == rows
                  && session.execute("DELETE FROM " + table.from()) == rows,
          session::commit);
    }
  }

  String afterFailure() {
    return StagedRows.afterFailure(target);
  }
}
