package dev.ladle.cli.database;

import dev.ladle.cli.command.Context;
import dev.ladle.cli.command.Result;
import dev.ladle.cli.command.Subcommand;
import dev.ladle.run.UsageException;
import java.io.IOException;
import picocli.CommandLine.Command;

@Command(description = "Not built yet.")
public final class EvalCommand extends Subcommand {
  @Override
  public Result run(Context context) throws IOException {
    throw new UsageException("Not built yet.");
  }
}
