package dev.ladle.cli.database;

import dev.ladle.cli.command.CommandContext;
import dev.ladle.cli.command.Result;
import dev.ladle.cli.command.Subcommand;
import dev.ladle.cli.command.Values;
import dev.ladle.cli.options.ConnectionOptions;
import dev.ladle.cli.options.InputTextOptions;
import dev.ladle.cli.options.JsonOption;
import dev.ladle.cli.options.StorageOptions;
import dev.ladle.cli.options.TextOptions;
import dev.ladle.common.format.TextLayout;
import dev.ladle.common.run.Words;
import dev.ladle.common.storage.Storage;
import dev.ladle.extractor.export.ExportResult;
import dev.ladle.extractor.registry.Sources;
import dev.ladle.extractor.source.SourceDatabase;
import dev.ladle.pipeline.exports.ExportJob;
import java.io.IOException;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    description = "Copy text or Parquet files into a MySQL table, with Sqoop's options.",
    footer = {
      "  ladle export --connect jdbc:mysql://db/reports --username etl --password-file pw \\",
      "    --table daily_sales --export-dir /warehouse/daily_sales/dt=2024-03-01 \\",
      "    --input-fields-terminated-by '\\001' --input-null-string '\\\\N' \\",
      "    --input-null-non-string '\\\\N' --update-key day,shop --update-mode allowinsert",
      "  ladle export --connect jdbc:mysql://db/reports --table orders --export-dir orders \\",
      "    --staging-table orders_staging --clear-staging-table"
    })
public final class ExportCommand extends Subcommand {
  @Mixin private ConnectionOptions connection = new ConnectionOptions();

  @Option(
      names = "--export-dir",
      required = true,
      paramLabel = "DIR",
      description = "The files: a directory of text or Parquet, or one file.")
  private String directory = "";

  @Mixin private ExportModeOptions destination = new ExportModeOptions();

  @Option(
      names = "--columns",
      paramLabel = "COLS",
      description = "The columns to write, for text in the order of its fields (all).")
  private @Nullable String columns;

  @Option(
      names = {"-m", "--num-mappers"},
      paramLabel = "N",
      description = "Parallel writers (4). Only 1 keeps the order of the rows.")
  private int writers = 4;

  @Option(
      names = "--validate",
      description = "Fail unless the table's row count shows that every row arrived.")
  private boolean validate;

  @Option(
      names = "--time-zone",
      paramLabel = "ZONE",
      description = "The zone of the files' times (the manifest's, else the server's).")
  private @Nullable ZoneId zone;

  @Option(names = "--batch", hidden = true)
  private boolean batch;

  @Option(names = "--map-column-java", hidden = true)
  private @Nullable String javaTypes;

  @Mixin private TextOptions text = new TextOptions();
  @Mixin private InputTextOptions inputText = new InputTextOptions();
  @Mixin private StorageOptions storageOptions = new StorageOptions();
  @Mixin JsonOption json;

  @Override
  public Result run(CommandContext context) throws IOException {
    if (batch) {
      context.reporter().notice("Not needed, since Ladle always writes in batches: --batch.");
    }
    if (javaTypes != null) {
      context
          .reporter()
          .notice("Not needed, since the table's own types decide: --map-column-java.");
    }
    Storage storage = storageOptions.open(context);
    ExportJob job =
        new ExportJob(
            new ExportJob.Source(
                storage.resolve(directory),
                inputText.over(text.over(TextLayout.DEFAULT)),
                Values.names(Values.withoutLastComma(columns)),
                zone),
            destination.read(),
            writers,
            validate);
    try (SourceDatabase database =
        Sources.connect(connection.login(context, storage), writers, context.reporter())) {
      ExportResult loaded = job.run(database, context.reporter());
      return new Result(
          Result.SUCCESS,
          List.of(
              "Exported "
                  + Words.count(loaded.rows() - loaded.unmatched(), "row")
                  + " to "
                  + job.mode().name()
                  + "."),
          Map.of(
              "read", loaded.rows(), "unmatched", loaded.unmatched(), "rounded", loaded.rounded()));
    }
  }
}
