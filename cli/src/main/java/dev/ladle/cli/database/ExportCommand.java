package dev.ladle.cli.database;

import dev.ladle.cli.command.CommandContext;
import dev.ladle.cli.command.Result;
import dev.ladle.cli.command.SqoopLog;
import dev.ladle.cli.command.Subcommand;
import dev.ladle.cli.command.Values;
import dev.ladle.cli.options.ConnectionOptions;
import dev.ladle.cli.options.JsonOption;
import dev.ladle.cli.options.StorageOptions;
import dev.ladle.common.run.Words;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Storage;
import dev.ladle.common.storage.TemporaryFiles;
import dev.ladle.extractor.export.ExportMode;
import dev.ladle.extractor.export.ExportResult;
import dev.ladle.extractor.source.SourceDatabase;
import dev.ladle.pipeline.exports.ExportJob;
import dev.ladle.tables.hive.Catalog;
import java.io.IOException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    description = "Copy files or a Hive table into a database's table, with Sqoop's options.",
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

  @Mixin private ExportSourceOptions source = new ExportSourceOptions();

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

  @Option(
      names = "--dry-run",
      description = "Check the line and every row, say what would happen, and write nothing.")
  private boolean dryRun;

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
    ExportMode mode = destination.read();
    SqoopLog log = new SqoopLog(context);
    Location scratch = TemporaryFiles.directory("ladle-export-");
    try (Catalog catalog = source.connect(context, storage)) {
      ExportJob job =
          new ExportJob(
              source.source(catalog, storage, scratch, context.reporter()),
              Values.names(Values.withoutLastComma(columns)),
              zone,
              mode,
              writers,
              validate);
      try (SourceDatabase database =
          context
              .host()
              .sources()
              .connect(connection.login(context, storage), writers, context.reporter())) {
        if (dryRun) {
          return result(job.preview(database, context.reporter()), mode);
        }
        ExportResult loaded = job.run(database, context.reporter());
        log.exported(loaded.rows(), loaded.bytes());
        return new Result(
            Result.SUCCESS,
            List.of(
                "Exported "
                    + Words.count(loaded.rows() - loaded.unmatched(), "row")
                    + " to "
                    + mode.name()
                    + "."),
            Map.of(
                "read",
                loaded.rows(),
                "unmatched",
                loaded.unmatched(),
                "rounded",
                loaded.rounded()));
      }
    } finally {
      scratch.delete();
    }
  }

  private static Result result(ExportJob.Preview plan, ExportMode mode) {
    List<String> lines =
        new ArrayList<>(
            List.of(
                "Would export " + Words.count(plan.rows(), "row") + " to " + mode.name(),
                "  from     " + plan.source() + ", in " + Words.count(plan.files(), "file"),
                "  sql      " + plan.statement()));
    plan.differences().forEach(difference -> lines.add("  differs  " + difference));
    return new Result(Result.SUCCESS, lines, Map.of("dryRun", true, "plan", plan));
  }

  @Override
  public List<String> unusedOptions() {
    return List.of();
  }
}
