package dev.ladle.cli.database;

import dev.ladle.cli.command.Context;
import dev.ladle.cli.command.Result;
import dev.ladle.mysql.Database;
import dev.ladle.mysql.Session;
import dev.ladle.run.UsageException;
import dev.ladle.run.Words;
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
  Result run(Database database, Context context) throws IOException {
    if (statement.isBlank()) {
      throw new UsageException("--query is empty. Give an SQL statement.");
    }
    try (Session session = database.session()) {
      session
          .run(statement, rows -> BoxedTable.print(rows, context.out()))
          .ifPresent(
              changed -> context.reporter().notice(Words.count(changed, "row") + " updated."));
    }
    return Result.text();
  }
}
