package dev.ladle.cli.imports;

import dev.ladle.cli.command.CommandContext;
import dev.ladle.cli.command.Result;
import dev.ladle.cli.command.SqoopLog;
import dev.ladle.cli.command.Subcommand;
import dev.ladle.cli.options.ConnectionOptions;
import dev.ladle.cli.options.HiveTableOptions;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Storage;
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
import dev.ladle.tables.PeriodLayout;
import java.io.IOException;
import java.time.LocalDate;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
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
      description = "Publish only if the database counts as many rows as were read.")
  private boolean validate;

  @Mixin private HCatalogTableOptions hcatalog = new HCatalogTableOptions();
  @Mixin private CopyOptions copy = new CopyOptions();

  /** What the options ask for. */
  record Asked(ImportRequest request, IfExists ifExists) {}

  @Override
  public Result run(CommandContext context) throws IOException {
    Asked asked = check(null, context.reporter());
    return isDryRun()
        ? preview(asked, storage(context), context)
        : ImportReport.of(run(asked, storage(context), JobRunMarker.NONE, context));
  }

  boolean isDryRun() {
    return copy.isDryRun();
  }

  Result preview(Asked asked, Storage storage, CommandContext context) throws IOException {
    try (SourceDatabase database = connect(asked, storage, context);
        ImportTarget destination = destination(asked, storage, JobRunMarker.NONE, context)) {
      ImportReport.Plan plan =
          ImportReport.plan(
              new Importer(database, context.tasks(copy.engine().open(context), context.reporter()))
                  .preview(asked.request, destination, asked.ifExists));
      return new Result(
          Result.SUCCESS, ImportReport.lines(plan), Map.of("dryRun", true, "plan", plan));
    }
  }

  private SourceDatabase connect(Asked asked, Storage storage, CommandContext context)
      throws IOException {
    return context
        .host()
        .sources()
        .connect(
            connection.login(context, storage),
            asked.request.splitting().read().connections(),
            context.reporter());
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
    hcatalog.check(
        Stream.of(
                hive.isEnabled() ? "--hive-import" : null,
                copy.namesWarehouse() ? "--warehouse-dir" : null,
                target.placement(),
                copy.typedFormat())
            .filter(Objects::nonNull)
            .findFirst()
            .orElse(null),
        reporter);
    if (hcatalog.isEnabled()) {
      hive.checkBesideHCatalog(reporter);
    } else {
      hive.check(day() != null, reporter);
    }
    if (rows instanceof ImportSource.Query
        && !hcatalog.isEnabled()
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
        target.ifExists(slice, hive, hcatalog.isEnabled(), encoding.format(), reporter));
  }

  boolean isIncremental() {
    return slice.isIncremental();
  }

  Storage storage(CommandContext context) throws IOException {
    return copy.storage().open(context);
  }

  ImportResult run(Asked asked, Storage storage, JobRunMarker marker, CommandContext context)
      throws IOException {
    SqoopLog log = new SqoopLog(context);
    try (SourceDatabase database = connect(asked, storage, context);
        ImportTarget destination = destination(asked, storage, marker, context)) {
      ImportResult imported =
          new Importer(database, context.tasks(copy.engine().open(context), context.reporter()))
              .run(asked.request, destination, asked.ifExists, marker);
      copy.finish(imported, log);
      return imported;
    }
  }

  /** Returns the day that is read, unless its rows are to join others. */
  private @Nullable LocalDate day() {
    return target.keepsRows() ? null : slice.day();
  }

  private ImportTarget destination(
      Asked asked, Storage storage, JobRunMarker marker, CommandContext context) {
    String table = asked.request.source().text();
    HiveTableOptions hive = copy.hive();
    // A saved job's commit log already tells whether rows would repeat.

    boolean guards =
        asked.ifExists.action() == IfExists.Action.APPEND && marker.equals(JobRunMarker.NONE);
    if (hcatalog.isEnabled()) {
      return new HiveImportTarget(
          hcatalog.request(hive, storage),
          hive.connect(context, storage),
          storage,
          context.reporter(),
          guards);
    }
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
    return new HiveImportTarget(
        hive.request(
            table, named && target.replaces() ? directory(table, storage) : null, day(), storage),
        hive.connect(context, storage),
        storage,
        context.reporter(),
        guards);
  }

  private Location directory(String table, Storage storage) {
    if (target.directory() != null) {
      return storage.resolve(target.directory());
    }
    Location directory = copy.directoryOf(table, storage);
    return slice.day() == null
        ? directory
        : directory.child(PeriodLayout.DEFAULT.directoryName(slice.day()));
  }
}
