package dev.ladle.cli.sync;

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
import java.util.List;
import java.util.Set;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    description = {
      "Make a table's daily snapshot: a full load at first, then each night's changes.",
      "Missed nights are caught up, and a finished day is left alone."
    },
    footer = {
      "  ladle sync --connect jdbc:mysql://db/shop --username etl --password-file pw \\",
      "      --table orders --check-column lastmodify_time --warehouse-dir hdfs:///warehouse/shop",
      "  ladle sync --config nightly.yaml --only orders,customers --dt 2024-03-01 --dry-run"
    })
public final class SyncCommand extends Subcommand implements OptionGroups {
  static final String GROUPS =
      """
      : --from --to --connect --username --password-file --table --check-column --changes --warehouse-dir --mode --deletes --hive-database --config --unset --dry-run
      Rows and columns: --where --merge-key --check-unit --columns --exclude-columns --new-columns --mask --mask-key-file --person-column --rename-column --add-column
      Days and hours: --dt --period --time-zone --lookback --force --full --success-marker
      Checks: --assert --max-changed --max-deleted --verify-first --verify --on-schema-change --allow-discard --silence-warnings
      Merge rules: --rule --mark --delete-when --change-column --stamp --history
      Places and Hive: --snapshot-dir --increment-dir --partition-column --dt-format --hive-snapshot-table --hive-increment-table --hive-latest-table --hive-metastore
      Iceberg: --table-format --iceberg-rest --iceberg-table --iceberg-properties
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
  public Result run(CommandContext context) throws IOException {
    ConfigOptions.Tables<SyncCommand> tables =
        config.tables(
            context,
            this,
            SyncCommand::new,
            command -> command.table.tableNames(context, command.storageOptions.open(context)));
    SyncCommand shared = tables.shared();
    Storage storage = shared.storageOptions.open(context);
    try (LogCache logs = new LogCache();
        TableRunner runner = new TableRunner(context, tables.areNamed(), isVerbose())) {
      List<TableJob> jobs = jobs(tables, context, storage, logs);
      checkApart(jobs);
      return runner.run(
          jobs.stream().map(job -> job.task(shared.dryRun, context)).toList(),
          shared.parallel.tables(),
          shared.engineOptions.open(context));
    }
  }

  private static List<TableJob> jobs(
      ConfigOptions.Tables<SyncCommand> tables,
      CommandContext context,
      Storage storage,
      LogCache logs)
      throws IOException {
    FileColumns columns = new FileColumns(tables, command -> command.table, context, storage);
    try {
      return tables.eachStored(
          SyncCommand::new,
          command -> command.table.copy(context, storage),
          storage,
          tables.shared().dryRun ? null : context.reporter(),
          stored -> stored.command().table.job(context, storage, logs, columns, stored));
    } catch (LadleException e) {
      // A secret's file that has gone missing costs every table its night.
      if (!(e instanceof UsageException) && !tables.shared().dryRun) {
        String error = context.explain(e);
        tables.commands().forEach(command -> command.table.recordFailure(error, context, storage));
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
