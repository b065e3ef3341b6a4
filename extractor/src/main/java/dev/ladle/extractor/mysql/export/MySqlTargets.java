package dev.ladle.extractor.mysql.export;

import dev.ladle.extractor.export.ExportMode;
import dev.ladle.extractor.export.ExportTarget;
import dev.ladle.extractor.jdbc.connection.JdbcPool;
import dev.ladle.extractor.mysql.metadata.MySqlMetadata;
import dev.ladle.extractor.mysql.types.MySqlSyntax;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.Sql;
import java.util.List;

/** Describes the table or procedure that an export writes to. */
final class MySqlTargets {
  private MySqlTargets() {}

  static ExportTarget describe(JdbcPool database, MySqlMetadata metadata, ExportMode mode) {
    if (mode instanceof ExportMode.Call) {
      return procedure(database, metadata.currentDatabase(), mode.name());
    }
    Relation table = metadata.table(mode.name());
    return new ExportTarget(
        table,
        columns(database, table, "Extra LIKE '%VIRTUAL%' OR Extra LIKE '%STORED%'"),
        columns(database, table, "Extra LIKE '%auto_increment%'").stream()
            .findFirst()
            .orElse(null));
  }

  private static List<String> columns(JdbcPool database, Relation table, String condition) {
    return database.list(
        Sql.of("SHOW COLUMNS FROM " + table.from() + " WHERE " + condition),
        row -> row.getString(1));
  }

  private static ExportTarget procedure(JdbcPool database, String schema, String name) {
    List<SourceColumn> parameters =
        database.list(
            Sql.of(
                "SELECT parameter_name, dtd_identifier FROM information_schema.parameters WHERE"
                    + " specific_schema = ? AND specific_name = ? AND routine_type = 'PROCEDURE'"
                    + " ORDER BY ordinal_position",
                schema,
                name),
            row -> MySqlSyntax.computed(row.getString(1), "", row.getString(2)));
    return ExportTarget.procedure(
        schema, name, MySqlSyntax.quote(schema) + "." + MySqlSyntax.quote(name), parameters);
  }
}
