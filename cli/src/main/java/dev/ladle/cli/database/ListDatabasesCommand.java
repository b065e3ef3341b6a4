package dev.ladle.cli.database;

import dev.ladle.cli.command.Context;
import dev.ladle.cli.command.Result;
import dev.ladle.mysql.Catalog;
import dev.ladle.mysql.Database;
import java.util.Map;
import picocli.CommandLine.Command;

@Command(
    description = "List a server's databases.",
    footer = "  ladle list-databases --connect jdbc:mysql://db/ --username etl --password-file pw")
public final class ListDatabasesCommand extends DatabaseCommand {
  @Override
  Result run(Database database, Context context) {
    return new Result(Result.SUCCESS, new Catalog(database).databases(), Map.of());
  }
}
