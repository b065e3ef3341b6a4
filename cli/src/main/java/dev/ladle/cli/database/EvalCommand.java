package dev.ladle.cli.database;

import dev.ladle.cli.command.CommandContext;
import dev.ladle.cli.command.Result;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Words;
import dev.ladle.extractor.source.SourceDatabase;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    description = "Run an SQL statement and show its result.",
    footer = {
      "  ladle eval --connect jdbc:mysql://db/shop --username etl --password-file pw \\",
      "    --query 'SELECT COUNT(*) FROM orders'"
    })
public final class EvalCommand extends DatabaseCommand {
  @Option(
      names = {"-e", "--query"},
      required = true,
      paramLabel = "SQL",
      description = "The statement. What it changes is committed.")
  private String statement = "";

  @Override
  Result run(SourceDatabase database, CommandContext context) throws IOException {
    if (statement.isBlank()) {
      throw new UsageException("--query is empty. Give an SQL statement.");
    }
    database
        .execute(statement, rows -> BoxedTable.print(database, rows, context.out()))
        .ifPresent(changed -> context.reporter().notice(Words.count(changed, "row") + " updated."));
    return Result.text();
  }
}
