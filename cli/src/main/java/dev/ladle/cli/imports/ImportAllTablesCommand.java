package dev.ladle.cli.imports;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.ladle.cli.command.Context;
import dev.ladle.cli.command.Failures;
import dev.ladle.cli.command.PartitionSummary;
import dev.ladle.cli.command.Result;
import dev.ladle.cli.command.Subcommand;
import dev.ladle.cli.command.Values;
import dev.ladle.cli.options.ConnectionOptions;
import dev.ladle.cli.options.HiveTableOptions;
import dev.ladle.cli.options.InputTextOptions;
import dev.ladle.imports.Bookmark;
import dev.ladle.imports.Destination;
import dev.ladle.imports.Encoding;
import dev.ladle.imports.HiveDestination;
import dev.ladle.imports.IfExists;
import dev.ladle.imports.ImportRequest;
import dev.ladle.imports.ImportSource;
import dev.ladle.imports.Importer;
import dev.ladle.imports.Slice;
import dev.ladle.imports.Splitting;
import dev.ladle.mysql.Catalog;
import dev.ladle.mysql.Database;
import dev.ladle.run.LadleException;
import dev.ladle.run.Reporter;
import dev.ladle.run.UsageException;
import dev.ladle.run.Words;
import dev.ladle.storage.Storage;
import java.io.IOException;
import java.util.ArrayList;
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
  public Result run(Context context) throws IOException {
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
    Encoding encoding = copy.encoding(reporter);
    Splitting splitting = new Splitting(copy.reading().read(), null, 0);
    IfExists ifExists =
        !hive.isEnabled()
            ? IfExists.REFUSE
            : hive.overwrites() ? IfExists.REPLACE : IfExists.APPEND;
    Storage storage = copy.storage().open(context);
    List<TableSummary> done = new ArrayList<>();
    try (Database database =
        new Database(
            connection.login(context, storage), splitting.read().connections(), reporter)) {
      Importer importer = new Importer(database, copy.engine().open(context), reporter);
      for (String table : tables(new Catalog(database), reporter)) {
        ImportRequest request =
            new ImportRequest(
                new ImportSource.Table(table, List.of(), null),
                Slice.WHOLE,
                splitting,
                encoding,
                false);
        try (Destination destination =
            hive.isEnabled()
                ? HiveDestination.connect(
                    hive.request(table, null, storage),
                    hive.site(context),
                    storage,
                    reporter,
                    !hive.overwrites())
                : new Destination.Directory(copy.directoryOf(table, storage))) {
          done.add(
              new TableSummary(
                  table,
                  PartitionSummary.of(
                      requireNonNull(
                          importer.run(request, destination, ifExists, Bookmark.NONE).written()))));
        } catch (LadleException | IOException e) {
          throw failure(table, done, e);
        }
      }
    }
    return new Result(
        Result.SUCCESS,
        done.stream().map(each -> each.table + ": " + each.target.contents()).toList(),
        Map.of("tables", done));
  }

  private List<String> tables(Catalog catalog, Reporter reporter) {
    List<String> tables = new ArrayList<>(catalog.tables(catalog.currentDatabase()));
    for (String name : new LinkedHashSet<>(Values.names(excluded))) {
      if (!tables.remove(name) && !name.isEmpty()) {
        reporter.warning(
            "--exclude-tables names "
                + Words.quoted(name)
                + ", but there is no table of exactly that name.");
      }
    }
    return tables;
  }

  private static LadleException failure(String table, List<TableSummary> done, Exception cause) {

    return new LadleException(
        "Stopped at the table "
            + table
            + ". "
            + Failures.explain(cause)
            + (done.isEmpty()
                ? ""
                : " To go on without those that are done, add them to --exclude-tables: "
                    + done.stream().map(TableSummary::table).collect(joining(","))),
        cause);
  }
}
