package dev.ladle.load;

import dev.ladle.mysql.Catalog;
import dev.ladle.mysql.Database;
import dev.ladle.mysql.Relation;
import dev.ladle.mysql.SourceColumn;
import dev.ladle.mysql.Sql;
import dev.ladle.run.LadleException;
import dev.ladle.run.Words;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The table or procedure that takes the rows.
 *
 * @param generated the columns that MySQL computes, and takes no values for
 * @param counter the AUTO_INCREMENT column
 */
public record Target(Relation relation, List<String> generated, @Nullable String counter) {
  public static Target of(Database database, Destination destination) {
    Catalog catalog = new Catalog(database);
    if (destination instanceof Destination.Call) {
      return new Target(
          procedure(database, catalog.currentDatabase(), destination.name()), List.of(), null);
    }
    Relation table = catalog.table(destination.name());
    return new Target(
        table,
        columns(database, table, "Extra LIKE '%VIRTUAL%' OR Extra LIKE '%STORED%'"),
        columns(database, table, "Extra LIKE '%auto_increment%'").stream()
            .findFirst()
            .orElse(null));
  }

  private static List<String> columns(Database database, Relation table, String condition) {
    return database.list(
        Sql.of("SHOW COLUMNS FROM " + table.from() + " WHERE " + condition),
        row -> row.getString(1));
  }

  private static Relation procedure(Database database, String schema, String name) {
    List<SourceColumn> parameters =
        database.list(
            Sql.of(
                "SELECT parameter_name, dtd_identifier FROM information_schema.parameters WHERE"
                    + " specific_schema = ? AND specific_name = ? AND routine_type = 'PROCEDURE'"
                    + " ORDER BY ordinal_position",
                schema,
                name),
            row -> SourceColumn.computed(row.getString(1), "", row.getString(2)));
    if (parameters.isEmpty()) {
      throw new LadleException(
          schema
              + " has no procedure "
              + Words.quoted(name)
              + " that takes parameters. Check --call, and GRANT the account EXECUTE on it.");
    }
    return new Relation(
        schema,
        name,
        Sql.quote(schema) + "." + Sql.quote(name),
        parameters,
        List.of(),
        List.of(),
        "",
        1,
        "");
  }

  public boolean takesValue(SourceColumn column) {
    return !generated.contains(column.name());
  }
}
