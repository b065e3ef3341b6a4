package dev.ladle.cli.database;

import dev.ladle.cli.command.CommandContext;
import dev.ladle.cli.command.Result;
import dev.ladle.extractor.source.SourceDatabase;
import dev.ladle.extractor.source.SourceMetadata;
import java.util.Map;
import picocli.CommandLine.Command;

@Command(
    description = "List a database's tables and views.",
    footer = "  ladle list-tables --connect jdbc:mysql://db/shop --username etl --password-file pw")
public final class ListTablesCommand extends DatabaseCommand {
  @Override
  Result run(SourceDatabase database, CommandContext context) {
    SourceMetadata catalog = database.metadata();
    return new Result(Result.SUCCESS, catalog.tables(catalog.currentDatabase()), Map.of());
  }
}
