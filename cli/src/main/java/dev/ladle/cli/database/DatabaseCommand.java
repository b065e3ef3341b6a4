package dev.ladle.cli.database;

import dev.ladle.cli.command.CommandContext;
import dev.ladle.cli.command.Result;
import dev.ladle.cli.command.Subcommand;
import dev.ladle.cli.options.ConnectionOptions;
import dev.ladle.cli.options.StorageOptions;
import dev.ladle.extractor.source.SourceDatabase;
import java.io.IOException;
import picocli.CommandLine.Mixin;

/** A command that needs one connection and no files. */
abstract class DatabaseCommand extends Subcommand {
  @Mixin private ConnectionOptions connection = new ConnectionOptions();
  @Mixin private StorageOptions storageOptions = new StorageOptions();

  abstract Result run(SourceDatabase database, CommandContext context) throws IOException;

  @Override
  public final Result run(CommandContext context) throws IOException {
    try (SourceDatabase database =
        context
            .host()
            .sources()
            .connect(
                connection.login(context, storageOptions.open(context)), 1, context.reporter())) {
      return run(database, context);
    }
  }
}
