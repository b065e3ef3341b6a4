package dev.ladle.cli.imports;

import dev.ladle.cli.command.CommandContext;
import dev.ladle.cli.command.PartitionSummary;
import dev.ladle.cli.command.Result;
import dev.ladle.cli.command.Subcommand;
import dev.ladle.cli.options.ConnectionOptions;
import dev.ladle.cli.options.HiveTableOptions;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.RunContext;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Storage;
import dev.ladle.common.table.DayLayout;
import dev.ladle.extractor.registry.Sources;
import dev.ladle.extractor.source.SourceDatabase;
import dev.ladle.pipeline.imports.HiveImportTarget;
import dev.ladle.pipeline.imports.IfExists;
import dev.ladle.pipeline.imports.ImportRequest;
import dev.ladle.pipeline.imports.ImportResult;
import dev.ladle.pipeline.imports.ImportSource;
import dev.ladle.pipeline.imports.ImportTarget;
import dev.ladle.pipeline.imports.Importer;
import dev.ladle.pipeline.imports.JobRunMarker;
import dev.ladle.pipeline.imports.ValueEncoding;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    description = "Copy a table or a query into a directory, with Sqoop's options.",
    footer = {
      "  ladle import --connect jdbc:mysql://db/shop --username etl --password-file pw \\",
      "      --table orders --as-parquetfile --target-dir /data/orders",
      "  ladle import ... --table orders --dt 2024-03-01 --check-column lastmodify_time \\",
      "      --fields-terminated-by '\\t' --target-dir /ods/orders/dt=2024-03-01",
      "  ladle import ... --table orders --incremental lastmodified --check-column lastmodify_time"
          + " \\",
      "      --last-value '2024-03-01 00:00:00' --merge-key id --target-dir /data/orders",
      "",
      "Sqoop's other options are listed in docs/from-sqoop.md."
    })
public final class ImportCommand extends Subcommand {
  @Mixin private ConnectionOptions connection = new ConnectionOptions();
  @Mixin private ImportSourceOptions source = new ImportSourceOptions();
  @Mixin private TargetOptions target = new TargetOptions();
  @Mixin private SliceOptions slice = new SliceOptions();

  @Option(
      names = "--validate",
      description = "Publish only if MySQL counts as many rows as were read.")
  private boolean validate;

  @Mixin private CopyOptions copy = new CopyOptions();

  /** What the options ask for. */
  record Asked(ImportRequest request, IfExists ifExists) {}

  @Override
  public Result run(CommandContext context) throws IOException {
    Asked asked = check(null, context.reporter());
    return result(run(asked, storage(context), JobRunMarker.NONE, context));
  }

  /**
   * Refuses what is wrong whatever the database holds. {@code savedValue} is a job's last value.
   */
  Asked check(@Nullable String savedValue, Reporter reporter) {
    ImportSource rows = source.source(reporter);
    HiveTableOptions hive = copy.hive();
    if (target.directory() != null && copy.namesWarehouse()) {
      throw new UsageException("Give only one of --target-dir and --warehouse-dir.");
    }
    if (rows instanceof ImportSource.Query
        && (hive.isEnabled() ? !hive.namesTable() : target.directory() == null)) {
      throw new UsageException(
          "--query has no table to name its output after. Add "
              + (hive.isEnabled() ? "--hive-table." : "--target-dir."));
    }
    ValueEncoding encoding = copy.encoding(reporter);
    return new Asked(
        new ImportRequest(
            rows,
            slice.slice(source, savedValue, reporter),
            source.splitting(copy.reading()),
            encoding,
            validate),
        target.ifExists(slice, hive, encoding.format(), reporter));
  }

  boolean isIncremental() {
    return slice.isIncremental();
  }

  Storage storage(CommandContext context) throws IOException {
    return copy.storage().open(context);
  }

  ImportResult run(Asked asked, Storage storage, JobRunMarker marker, CommandContext context)
      throws IOException {
    try (SourceDatabase database =
            Sources.connect(
                connection.login(context, storage),
                asked.request.splitting().read().connections(),
                context.reporter());
        ImportTarget destination = destination(asked, storage, marker, context)) {
      return new Importer(database, RunContext.of(copy.engine().open(context), context.reporter()))
          .run(asked.request, destination, asked.ifExists, marker);
    }
  }

  private ImportTarget destination(
      Asked asked, Storage storage, JobRunMarker marker, CommandContext context) {
    String table = asked.request.source().text();
    HiveTableOptions hive = copy.hive();
    if (!hive.isEnabled()) {
      return new ImportTarget.Directory(directory(table, storage));
    }
    boolean named = target.directory() != null || copy.namesWarehouse();
    if (named || target.replaces()) {
      context
          .reporter()
          .notice(
              "Rows go straight to the Hive table's directory, so no other is needed."
                  + " --hive-overwrite replaces its rows.");
    }
    // A saved job's commit log already tells whether rows would repeat.
    return new HiveImportTarget(
        hive.request(table, named && target.replaces() ? directory(table, storage) : null, storage),
        hive.connect(context, storage),
        storage,
        context.reporter(),
        asked.ifExists.action() == IfExists.Action.APPEND && marker.equals(JobRunMarker.NONE));
  }

  private Location directory(String table, Storage storage) {
    if (target.directory() != null) {
      return storage.resolve(target.directory());
    }
    Location directory = copy.directoryOf(table, storage);
    return slice.day() == null
        ? directory
        : directory.child(DayLayout.DEFAULT.directoryName(slice.day()));
  }

  static Result result(ImportResult imported) {
    PartitionSummary summary =
        imported.written() == null ? null : PartitionSummary.of(imported.written());
    String title =
        switch (imported.outcome()) {
          case IMPORTED -> "Imported";
          case APPENDED -> "Appended";
          case MERGED -> "Merged";
        };
    List<String> lines =
        new ArrayList<>(
            summary == null
                ? List.of("No new rows, so nothing was written.")
                : summary.asResult(title).lines());
    if (imported.nextLastValue() != null) {
      // Scripts written for Sqoop look for a line of exactly this shape.
      lines.addAll(
          List.of("The next import starts at:", "  --last-value " + imported.nextLastValue()));
    }
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    fields.put("target", summary);
    fields.put("nextLastValue", imported.nextLastValue());
    return new Result(Result.SUCCESS, lines, fields);
  }
}
