package dev.ladle.cli.imports;

import static java.util.stream.Collectors.joining;

import dev.ladle.cli.command.CommandContext;
import dev.ladle.cli.command.PartitionSummary;
import dev.ladle.cli.command.Result;
import dev.ladle.cli.command.SqoopLog;
import dev.ladle.cli.command.Subcommand;
import dev.ladle.cli.command.Values;
import dev.ladle.cli.options.ConnectionOptions;
import dev.ladle.cli.options.HiveTableOptions;
import dev.ladle.cli.options.InputTextOptions;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Warning;
import dev.ladle.common.run.Words;
import dev.ladle.common.storage.Storage;
import dev.ladle.extractor.source.SourceDatabase;
import dev.ladle.extractor.source.SourceMetadata;
import dev.ladle.pipeline.imports.HiveImportTarget;
import dev.ladle.pipeline.imports.IfExists;
import dev.ladle.pipeline.imports.ImportRequest;
import dev.ladle.pipeline.imports.ImportResult;
import dev.ladle.pipeline.imports.ImportSource;
import dev.ladle.pipeline.imports.ImportTarget;
import dev.ladle.pipeline.imports.Importer;
import dev.ladle.pipeline.imports.JobRunMarker;
import dev.ladle.pipeline.imports.Slice;
import dev.ladle.pipeline.imports.Splitting;
import dev.ladle.pipeline.imports.ValueEncoding;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    description = "Import every table and view of a database, one after another.",
    footer = {
      "  ladle import-all-tables --connect jdbc:mysql://db/shop --username etl --password-file pw"
          + " \\",
      "      --warehouse-dir /data/shop --exclude-tables audit,sessions --as-parquetfile"
    })
public final class ImportAllTablesCommand extends Subcommand {
  @Mixin private ConnectionOptions connection = new ConnectionOptions();

  @Option(
      names = "--exclude-tables",
      paramLabel = "NAMES",
      description = "The tables to leave out.")
  private @Nullable String excluded;

  @Mixin private CopyOptions copy = new CopyOptions();
  @Mixin private InputTextOptions oldText = new InputTextOptions();

  /** The names of the components are JSON fields that scripts read. */
  record TableSummary(String table, PartitionSummary target) {}

  @Override
  public Result run(CommandContext context) throws IOException {
    Reporter reporter = context.reporter();
    HiveTableOptions hive = copy.hive();
    if (copy.reading().splitBy() != null || hive.namesTable() || hive.namesDirectory()) {
      throw new UsageException(
          "--split-by, --hive-table and --external-table-dir apply to one table. Leave them out, or"
              + " use ladle import.");
    }
    if (oldText.isGiven() || (hive.isEnabled() && copy.namesWarehouse())) {
      reporter.notice(
          "Not needed, and ignored: "
              + (oldText.isGiven()
                  ? "the --input-* options."
                  : "--warehouse-dir beside --hive-import."));
    }
    hive.check(false, reporter);
    ValueEncoding encoding = copy.encoding(reporter);
    Splitting splitting = new Splitting(copy.reading().read(), null, 0);
    IfExists ifExists =
        !hive.isEnabled()
            ? IfExists.REFUSE
            : hive.overwrites() ? IfExists.REPLACE : IfExists.APPEND;
    Storage storage = copy.storage().open(context);
    List<TableSummary> done = new ArrayList<>();
    Map<String, ImportReport.Plan> plans = new LinkedHashMap<>();
    try (SourceDatabase database =
        context
            .host()
            .sources()
            .connect(
                connection.login(context, storage), splitting.read().connections(), reporter)) {
      Importer importer =
          new Importer(database, context.tasks(copy.engine().open(context), reporter));
      for (String table : tables(database.metadata(), reporter)) {
        ImportRequest request =
            new ImportRequest(
                new ImportSource.Table(table, List.of(), null),
                Slice.WHOLE,
                splitting,
                encoding,
                false);
        try (ImportTarget destination =
            hive.isEnabled()
                ? new HiveImportTarget(
                    hive.request(table, null, null, storage),
                    hive.connect(context, storage),
                    storage,
                    reporter,
                    !hive.overwrites())
                : new ImportTarget.Directory(copy.directoryOf(table, storage))) {
          if (copy.isDryRun()) {
            plans.put(table, ImportReport.plan(importer.preview(request, destination, ifExists)));
          } else {
            SqoopLog log = new SqoopLog(context);
            ImportResult imported = importer.run(request, destination, ifExists, JobRunMarker.NONE);
            copy.finish(imported, log);
            done.add(new TableSummary(table, PartitionSummary.of(imported.written().get(0))));
            context.print(List.of(table + ": " + done.get(done.size() - 1).target.contents()));
          }
        } catch (LadleException | IOException e) {
          throw failure(table, done, e, context);
        }
      }
    }
    if (copy.isDryRun()) {
      return new Result(
          Result.SUCCESS,
          plans.values().stream().flatMap(plan -> ImportReport.lines(plan).stream()).toList(),
          Map.of("dryRun", true, "plans", plans));
    }
    return new Result(Result.SUCCESS, List.of(), Map.of("tables", done));
  }

  private List<String> tables(SourceMetadata catalog, Reporter reporter) {
    List<String> tables = new ArrayList<>(catalog.tables(catalog.currentDatabase()));
    for (String name : new LinkedHashSet<>(Values.names(excluded))) {
      if (!tables.remove(name) && !name.isEmpty()) {
        reporter.warning(
            Warning.IGNORED_OPTION,
            "--exclude-tables names "
                + Words.quoted(name)
                + ", but there is no table of exactly that name.");
      }
    }
    return tables;
  }

  private static LadleException failure(
      String table, List<TableSummary> done, Exception cause, CommandContext context) {

    return new LadleException(
        "Stopped at the table "
            + table
            + ". "
            + context.explain(cause)
            + (done.isEmpty()
                ? ""
                : " To go on without those that are done, add them to --exclude-tables: "
                    + done.stream().map(TableSummary::table).collect(joining(","))),
        cause);
  }
}
