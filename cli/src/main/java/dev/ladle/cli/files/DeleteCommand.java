package dev.ladle.cli.files;

import dev.ladle.cli.command.CommandContext;
import dev.ladle.cli.command.Result;
import dev.ladle.cli.command.Subcommand;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    description = "Remove rows from a partition, as SQL's DELETE would. The source keeps its own.",
    footer = {
      "  ladle delete dwd/dt=2024-03-01 --where \"status = 'test'\" --dry-run",
      "  ladle delete dwd --all-partitions --where 'customer_id = 4711'"
    })
public final class DeleteCommand extends Subcommand {
  @Mixin private EditOptions edit = new EditOptions();

  @Override
  public Result run(CommandContext context) throws IOException {
    return edit.run(List.of(), context);
  }
}
