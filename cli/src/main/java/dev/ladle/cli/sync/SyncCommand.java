package dev.ladle.cli.sync;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import dev.ladle.cli.command.CommandContext;
import dev.ladle.cli.command.OptionGroups;
import dev.ladle.cli.command.Result;
import dev.ladle.cli.command.Subcommand;
import dev.ladle.cli.options.EngineOptions;
import dev.ladle.cli.options.JsonOption;
import dev.ladle.cli.options.StorageOptions;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.storage.Storage;
import dev.ladle.extractor.log.LogCache;
import java.io.IOException;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    description = {
      "Make daily snapshots of a database's tables: a full load at first, then each night's"
          + " changes.",
      "Missed nights are caught up, and a finished day is left alone."
    },
    footer = {
      "  ladle sync --connect jdbc:mysql://db/shop --username etl --warehouse-dir s3://lake/shop",
      "  ladle sync --config nightly.yaml --only orders,customers --dt 2024-03-01 --dry-run"
    })
public final class SyncCommand extends Subcommand
    implements OptionGroups, CommandParser.ForTable<SyncCommand> {
  static final String GROUPS =
      """
      : --from --to --connect --username --password-file --table --check-column --changes --warehouse-dir --mode --deletes --hive-database --config --unset --dry-run
      Rows and columns: --where --merge-key --check-unit --columns --exclude-columns --new-columns --mask --mask-key-file --person-column --rename-column --add-column
      Days and hours: --dt --period --time-zone --lookback --force --full --success-marker
      Checks: --audit --assert --max-changed --max-deleted --verify-first --verify --on-schema-change --allow-discard --silence-warnings
      Merge rules: --rule --mark --delete-when --change-column --stamp --history
      Places and Hive: --snapshot-dir --increment-dir --partition-column --dt-format --hive-snapshot-table --hive-increment-table --hive-latest-table --hive-metastore
      Iceberg: --table-format --iceberg-rest --iceberg-glue --iceberg-managed --iceberg-table --iceberg-properties --keep-foreign-changes
      Retention: --keep-snapshots --keep-increments --keep-monthly
      File formats: --as-parquetfile --as-orcfile --as-avrodatafile --as-textfile --timestamps --compress --compression-codec --schema
      Text files: --fields-terminated-by --lines-terminated-by --enclosed-by --optionally-enclosed-by --escaped-by --mysql-delimiters --null-string --null-non-string
      Many tables and shards: --only --table-pattern --exclude-tables --parallel-tables --shard-tables --shard-databases --shard-column --keep-dropped-shards
      Load on the source: --num-mappers --split-by --consistent --max-rows-per-second
      Logins: --password -P --password-alias --connection-param-file --principal --keytab
      Other databases: --source-schema --libjars --driver --connection-manager --table-hints
      """;
  @Mixin TableOptions table;
  @Mixin private ConfigOptions config;
  @Mixin private ParallelOption parallel;

  @Option(
      names = "--dry-run",
      description = "Show the plan, with each window, statement and path, and write nothing.")
  private boolean dryRun;

  @Mixin private EngineOptions engineOptions = new EngineOptions();
  @Mixin private StorageOptions storageOptions;
  @Mixin JsonOption json;

  @Override
  public String groups() {
    return GROUPS;
  }

  @Override
  public SyncCommand forTable(String name) {
    SyncCommand other = new SyncCommand();
    other.table = table.forTable(name);
    other.storageOptions = storageOptions;
    return other;
  }

  @Override
  public Result run(CommandContext context) throws IOException {
    try (LogCache logs = new LogCache();
        SourceServers servers = new SourceServers(context)) {
      TableSet<SyncCommand> tables =
          config.tablesAndRefusals(
              context,
              this,
              SyncCommand::new,
              table.warehouse().suitsEveryTable(),
              (command, taken, everything) ->
                  new TableListing(context, command.storageOptions.open(context), servers)
                      .tables(
                          command.table.listed(
                              command.parallel.connections(command.table.connections(), true)),
                          taken,
                          everything,
                          !command.dryRun),
              command -> command.table.copy(context, command.storageOptions.open(context)));
      SyncCommand shared = tables.shared();
      List<TableJob> jobs =
          jobs(tables, context, shared.storageOptions.open(context), servers, logs);
      checkApart(jobs);
      servers.expect(
          jobs.stream()
              .filter(TableJob::sharesCatalog)
              .collect(
                  groupingBy(
                      job -> job.logins().get(0),
                      mapping(job -> job.request().source().table(), toList()))));
      return new TableRunner(context, servers, tables.areNamed(), isVerbose())
          .run(
              jobs.stream().map(job -> job.task(shared.dryRun, context)).toList(),
              tables.refused(),
              shared.parallel,
              shared.engineOptions.open(context))
          .result(!shared.dryRun);
    }
  }

  private static List<TableJob> jobs(
      TableSet<SyncCommand> tables,
      CommandContext context,
      Storage storage,
      SourceServers servers,
      LogCache logs)
      throws IOException {
    SyncCommand shared = tables.shared();
    FileColumns columns =
        new FileColumns(tables, command -> command.table, context, storage, servers);
    try {
      List<StoredSettings.Found> found =
          tables.find(
              command -> command.table.copy(context, storage),
              shared.dryRun ? null : context.reporter());
      HiddenElsewhere hidden = new HiddenElsewhere(tables, storage);
      Iterator<NewTables.Look> looks =
          new NewTables(tables, context, storage, servers, hidden)
              .look(
                  found,
                  shared.parallel.connections(
                      shared.table.connections(), tables.chosen().size() > 1))
              .iterator();
      Iterator<StoredSettings.Found> copies = found.iterator();
      return tables.each(
          entry -> {
            NewTables.Look look = looks.next();
            StoredSettings<SyncCommand> stored =
                StoredSettings.of(tables, entry, copies.next(), look.settings(), storage);
            return stored
                .command()
                .table
                .job(context, storage, logs, columns, stored)
                .after(look, gained -> hidden.admit(entry, Settings.join(stored.levels()), gained));
          });
    } catch (LadleException e) {
      // A secret's file that has gone missing costs every table its night.
      if (!(e instanceof UsageException) && !shared.dryRun) {
        String error = context.explain(e);
        tables
            .chosen()
            .forEach(entry -> tables.commandOf(entry).table.recordFailure(error, context, storage));
      }
      throw e;
    }
  }

  private static void checkApart(List<TableJob> jobs) {
    Set<String> seen = new HashSet<>();
    for (TableJob job : jobs) {
      for (String place : job.place().written()) {
        if (!seen.add(place)) {
          throw new UsageException(
              "Two entries under tables would write "
                  + place
                  + ". Remove one, or give each its own warehouse-dir and Hive names.");
        }
      }
    }
  }
}
