package dev.ladle.cli.imports;

import dev.ladle.cli.command.Context;
import dev.ladle.cli.command.PartitionSummary;
import dev.ladle.cli.command.Result;
import dev.ladle.cli.command.Subcommand;
import dev.ladle.cli.command.Values;
import dev.ladle.cli.options.ConnectionOptions;
import dev.ladle.cli.options.EngineOptions;
import dev.ladle.cli.options.FormatOptions;
import dev.ladle.cli.options.JsonOption;
import dev.ladle.cli.options.ReadingOptions;
import dev.ladle.cli.options.StorageOptions;
import dev.ladle.imports.Encoding;
import dev.ladle.imports.ImportSource;
import dev.ladle.imports.Importer;
import dev.ladle.mysql.Database;
import dev.ladle.partition.FileFormat;
import dev.ladle.storage.Storage;
import dev.ladle.text.TextLayout;
import java.io.IOException;
import java.time.ZoneId;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(description = "Copy a table or a query into a directory, with Sqoop's options.")
public final class ImportCommand extends Subcommand {
  @Mixin private ConnectionOptions connection = new ConnectionOptions();

  @Option(names = "--table", required = true)
  private String table = "";

  @Option(names = "--columns")
  private @Nullable String columns;

  @Option(names = "--where")
  private @Nullable String where;

  @Option(names = "--target-dir", required = true)
  private String target = "";

  @Option(names = "--delete-target-dir")
  private boolean replace;

  @Mixin private ReadingOptions reading = new ReadingOptions();
  @Mixin private FormatOptions format = new FormatOptions();

  @Option(names = "--time-zone")
  private @Nullable ZoneId zone;

  @Mixin private EngineOptions engine = new EngineOptions();
  @Mixin private StorageOptions storageOptions = new StorageOptions();
  @Mixin JsonOption json;

  @Override
  public Result run(Context context) throws IOException {
    Storage storage = storageOptions.open(context);
    Encoding encoding =
        new Encoding(
            format.over(FileFormat.text(TextLayout.DEFAULT)),
            format.timestamps(),
            zone,
            Map.of(),
            null);
    try (Database database =
        new Database(connection.login(context, storage), reading.read().connections())) {
      return PartitionSummary.of(
              new Importer(database, engine.open(context), context.reporter())
                  .run(
                      new ImportSource.Table(table, Values.names(columns), where),
                      reading.read(),
                      encoding,
                      storage.resolve(target),
                      replace))
          .asResult("Imported");
    }
  }
}
