package dev.ladle.cli.hive;

import dev.ladle.cli.command.CommandContext;
import dev.ladle.cli.command.Result;
import dev.ladle.cli.command.Subcommand;
import dev.ladle.cli.options.ConnectionOptions;
import dev.ladle.cli.options.HiveTableOptions;
import dev.ladle.cli.options.StorageOptions;
import dev.ladle.cli.options.ValueOptions;
import dev.ladle.common.storage.Storage;
import dev.ladle.extractor.source.SourceDatabase;
import dev.ladle.pipeline.imports.HiveImportTarget;
import dev.ladle.pipeline.imports.HiveRequest;
import dev.ladle.pipeline.imports.ImportTarget;
import dev.ladle.pipeline.imports.ValueEncoding;
import dev.ladle.tables.hive.HiveText;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    description = "Create a Hive table with the columns of a source table.",
    footer = {
      "  ladle create-hive-table --connect jdbc:mysql://db/shop --username etl --password-file pw"
          + " \\",
      "      --table orders --hive-table ods.orders --hive-partition-key dt --as-parquetfile"
    })
public final class CreateHiveTableCommand extends Subcommand {
  @Mixin private ConnectionOptions connection = new ConnectionOptions();

  @Option(
      names = "--table",
      required = true,
      paramLabel = "NAME",
      description = "The table in the database.")
  private String table = "";

  @Mixin private HiveTableOptions hive = new HiveTableOptions();
  @Mixin private ValueOptions values = new ValueOptions();
  @Mixin private StorageOptions storageOptions = new StorageOptions();

  @Override
  public Result run(CommandContext context) throws IOException {
    hive.warnOfRowOptions(context.reporter());
    ValueEncoding encoding = values.encoding(HiveText.DEFAULT, null, context.reporter());
    Storage storage = storageOptions.open(context);
    HiveRequest request = hive.request(table, null, null, storage).withoutPartitionValue();
    try (SourceDatabase database =
            context
                .host()
                .sources()
                .connect(connection.login(context, storage), 1, context.reporter());
        ImportTarget destination =
            new HiveImportTarget(
                request, hive.connect(context, storage), storage, context.reporter(), false)) {
      destination.layout(database, database.metadata().table(table), List.of(), encoding);
      return Result.text("The Hive table " + request.name() + " lies at " + destination.prepare());
    }
  }
}
