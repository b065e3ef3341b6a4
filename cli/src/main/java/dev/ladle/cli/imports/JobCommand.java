package dev.ladle.cli.imports;

import dev.ladle.cli.command.Context;
import dev.ladle.cli.command.Result;
import dev.ladle.cli.command.Subcommand;
import dev.ladle.run.UsageException;
import java.io.IOException;
import java.util.function.Function;
import picocli.CommandLine;
import picocli.CommandLine.Command;

@Command(description = "Not built yet.")
public final class JobCommand extends Subcommand {
  public JobCommand() {}

  public JobCommand(Function<String, CommandLine> tools) {}

  @Override
  public Result run(Context context) throws IOException {
    throw new UsageException("Not built yet.");
  }
}
