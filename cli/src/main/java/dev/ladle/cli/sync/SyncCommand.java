package dev.ladle.cli.sync;

import dev.ladle.cli.command.CommandContext;
import dev.ladle.cli.command.Result;
import dev.ladle.cli.command.Subcommand;
import dev.ladle.cli.options.EngineOptions;
import dev.ladle.cli.options.JsonOption;
import dev.ladle.cli.options.StorageOptions;
import dev.ladle.common.run.Engine;
import dev.ladle.common.run.RunContext;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.storage.Storage;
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
public final class SyncCommand extends Subcommand {
  @Mixin private TableOptions table;
  @Mixin private ConfigOptions config;

  @Option(
      names = "--dry-run",
      description = "Show the window, SQL, splits and paths, and write nothing.")
  private boolean dryRun;

  @Mixin private EngineOptions engineOptions = new EngineOptions();
  @Mixin private StorageOptions storageOptions;
  @Mixin JsonOption json;

  @Override
  public Result run(CommandContext context) throws IOException {
    ConfigOptions.Tables<SyncCommand> tables = config.tables(context, this, SyncCommand::new);
    SyncCommand shared = tables.shared();
    Storage storage = shared.storageOptions.open(context);
    List<TableJob> jobs = tables.each(command -> command.table.job(context, storage));
    checkApart(jobs);
    Engine engine = shared.engineOptions.open(context);
    try (TableRunner runner = new TableRunner(context, config.isGiven(), isVerbose())) {
      for (TableJob job : jobs) {
        TableReport report = new TableReport(job.name());
        runner.run(
            job.name(),
            job.logins(),
            job.request().reading().connections(),
            (servers, reporter) ->
                job.run(servers, RunContext.of(engine, reporter), shared.dryRun, report),
            report::end);
      }
      return runner.result();
    }
  }

  private static void checkApart(List<TableJob> jobs) {
    Set<String> seen = new HashSet<>();
    for (TableJob job : jobs) {
      for (String place : job.places()) {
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
