package dev.ladle.cli.database;

import dev.ladle.cli.command.CommandContext;
import dev.ladle.cli.command.Result;
import dev.ladle.extractor.source.SourceDatabase;
import java.util.Map;
import picocli.CommandLine.Command;

@Command(
    description = "List a server's databases.",
    footer = "  ladle list-databases --connect jdbc:mysql://db/ --username etl --password-file pw")
public final class ListDatabasesCommand extends DatabaseCommand {
  @Override
  Result run(SourceDatabase database, CommandContext context) {
    return new Result(Result.SUCCESS, database.metadata().databases(), Map.of());
  }
}
