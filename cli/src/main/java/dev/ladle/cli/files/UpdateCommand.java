package dev.ladle.cli.files;

import dev.ladle.cli.command.CommandContext;
import dev.ladle.cli.command.Result;
import dev.ladle.cli.command.Subcommand;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    description = "Change rows in a partition, as SQL's UPDATE would.",
    footer = {
      "  ladle update dwd/dt=2024-03-01 --set \"name = 'Ann'\" --where 'id = 2'",
      "  ladle update dwd --all-partitions --set 'email = NULL, phone = NULL' --where 'id IN (7,"
          + " 9)'"
    })
public final class UpdateCommand extends Subcommand {
  @Option(
      names = "--set",
      required = true,
      paramLabel = "SQL",
      description = "COL = VALUE, or COL = COL. Repeat it, or put commas between.")
  private List<String> assignments = new ArrayList<>();

  @Mixin private EditOptions edit = new EditOptions();

  @Override
  public Result run(CommandContext context) throws IOException {
    return edit.run(assignments, context);
  }
}
