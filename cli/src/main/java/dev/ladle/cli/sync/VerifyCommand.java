package dev.ladle.cli.sync;

import dev.ladle.cli.command.CommandContext;
import dev.ladle.cli.command.Result;
import dev.ladle.cli.command.Subcommand;
import dev.ladle.cli.options.ConnectionOptions;
import dev.ladle.cli.options.CopyFinder;
import dev.ladle.cli.options.JsonOption;
import dev.ladle.cli.options.StorageOptions;
import dev.ladle.cli.options.WarehouseOptions;
import dev.ladle.common.run.Engine;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.storage.Storage;
import dev.ladle.extractor.log.LogCache;
import dev.ladle.extractor.source.ReadOptions;
import dev.ladle.pipeline.source.DeleteLimit;
import dev.ladle.pipeline.verify.VerifyOptions;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    description = {
      "Compare each table's latest snapshot with its source, cell by cell.",
      "Only ranges whose checksums differ are fetched. Exit 3 means that rows differ."
    },
    footer = {
      "  ladle verify --connect jdbc:mysql://db/shop --username etl --warehouse-dir s3://lake/shop",
      "  ladle verify --config nightly.yaml --only orders --repair"
    })
public final class VerifyCommand extends Subcommand {
  @Mixin private ConnectionOptions connection;
  @Mixin private WarehouseOptions warehouse;
  @Mixin private ConfigOptions config;
  @Mixin PatternOptions pattern;
  @Mixin private ParallelOption parallel;
  @Mixin private MaskKeyOption maskKey;
  @Mixin private WarningOptions warnings;

  @Option(names = "--repair", description = "Correct the partitions that differ, and verify again.")
  private boolean repair;

  @Option(
      names = "--max-deleted",
      paramLabel = "N|P%",
      description = "The most rows that a repair may remove or mark (a fifth).")
  private @Nullable String maxDeleted;

  @Option(
      names = "--lookback",
      paramLabel = "TIME",
      description = "Rows that the next sync reads are pending (the table's own).")
  private Duration lookback = VerifyOptions.USUAL.lookback();

  @Option(
      names = {"-m", "--num-mappers"},
      paramLabel = "N",
      description = "Parallel statements (4).")
  private int readers = 4;

  @Option(
      names = "--max-rows-per-second",
      paramLabel = "N",
      description = "Have the database go through rows no faster than this.")
  private long maxRowsPerSecond;

  @Mixin private StorageOptions storageOptions;
  @Mixin JsonOption json;

  @Override
  public Result run(CommandContext context) throws IOException {
    if (maxDeleted != null && !repair) {
      throw new UsageException("--max-deleted limits --repair. Give that too, or leave it out.");
    }
    try (SourceServers servers = new SourceServers(context)) {
      TableSet<VerifyCommand> tables =
          config.tablesAndRefusals(
              context,
              this,
              VerifyCommand::new,
              warehouse.suitsEveryTable(),
              (command, taken, everything) ->
                  new TableListing(context, command.storageOptions.open(context), servers)
                      .tables(
                          new TableListing.Place(
                              command.connection,
                              command.warehouse,
                              command.parallel.connections(command.readers + 1, true),
                              command.warnings.silenced()),
                          taken,
                          everything,
                          false),
              command ->
                  command.warehouse.finder(
                      context, command.storageOptions.open(context), command.connection::database));
      Storage storage = tables.shared().storageOptions.open(context);
      List<TableTask> jobs =
          tables.eachStored(
              command -> command.warehouse.finder(context, storage, command.connection::database),
              storage,
              null,
              stored -> stored.command().job(context, storage, stored));
      return new TableRunner(context, servers, tables.areNamed(), isVerbose())
          .run(jobs, tables.refused(), tables.shared().parallel, Engine.THREADS)
          .result(false);
    }
  }

  private VerifyJob job(CommandContext context, Storage storage, StoredSettings<?> stored)
      throws IOException {
    DeleteLimit limit = maxDeleted == null ? DeleteLimit.DEFAULT : DeleteLimit.parse(maxDeleted);
    CopyFinder copy = warehouse.finder(context, storage, connection::database);
    return new VerifyJob(
        new VerifyJob.Request(
            stored.entry().group().label(copy.name()),
            stored.rows(),
            warehouse.namesTable() ? warehouse.table() : null,
            copy,
            connection.logins(context, storage),
            new ReadOptions(readers, List.of(), false, maxRowsPerSecond),
            lookback,
            repair ? limit : null,
            maskKey.read(storage),
            warnings.silenced(),
            stored.settings()),
        (table, mode) -> {
          StoredSettings<SyncCommand> night = stored.asNight(table, mode);
          return night.command().table.job(context, storage, new LogCache(), name -> false, night);
        });
  }
}
