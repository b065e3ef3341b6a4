package dev.ladle.cli.database;

import dev.ladle.cli.command.Context;
import dev.ladle.cli.command.Result;
import dev.ladle.mysql.Catalog;
import dev.ladle.mysql.Database;
import java.util.Map;
import picocli.CommandLine.Command;

@Command(
    description = "List a database's tables and views.",
    footer = "  ladle list-tables --connect jdbc:mysql://db/shop --username etl --password-file pw")
public final class ListTablesCommand extends DatabaseCommand {
  @Override
  Result run(Database database, Context context) {
    Catalog catalog = new Catalog(database);
    return new Result(Result.SUCCESS, catalog.tables(catalog.currentDatabase()), Map.of());
  }
}
