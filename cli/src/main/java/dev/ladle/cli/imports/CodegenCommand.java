package dev.ladle.cli.imports;

import dev.ladle.cli.command.CommandContext;
import dev.ladle.cli.command.Result;
import dev.ladle.cli.command.Subcommand;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Unmatched;

@Command(
    description = "Accepted for Sqoop's scripts. Ladle needs no generated code.",
    hidden = true,
    footer = "  ladle codegen --connect jdbc:mysql://db/shop --table orders")
public final class CodegenCommand extends Subcommand {
  @Unmatched List<String> ignored = new ArrayList<>();

  @Override
  public Result run(CommandContext context) {
    context
        .reporter()
        .notice(
            "codegen is not needed, so it did nothing: Ladle uses no generated class. To merge text"
                + " that Sqoop wrote, give merge its --schema.");
    return Result.text();
  }
}
