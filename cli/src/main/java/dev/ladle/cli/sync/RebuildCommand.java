package dev.ladle.cli.sync;

import dev.ladle.cli.command.CommandContext;
import dev.ladle.cli.command.OptionGroups;
import dev.ladle.cli.command.Parsers;
import dev.ladle.cli.command.Result;
import dev.ladle.cli.command.Subcommand;
import dev.ladle.cli.options.EngineOptions;
import dev.ladle.cli.options.JsonOption;
import dev.ladle.cli.options.StorageOptions;
import dev.ladle.cli.options.WarehouseOptions;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Warning;
import dev.ladle.common.storage.Storage;
import dev.ladle.extractor.log.LogCache;
import dev.ladle.pipeline.feed.AskedPeriod;
import dev.ladle.tables.manifest.SyncMode;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
    description = {
      "Make past snapshots again from the stored increments, or fill in an append table's past.",
      "Only an append table needs the database, and the options that say what to read."
    },
    footer = {
      "  ladle rebuild --table orders --warehouse-dir hdfs:///warehouse/shop --from 2024-03-01",
      "  ladle rebuild --config nightly.yaml --only clicks --from 2024-01-01 --to 2024-02-29"
    })
public final class RebuildCommand extends Subcommand implements OptionGroups {
  private static final Set<String> USED_BY_MERGES =
      Set.of(
          "--connect",
          "--allow-discard",
          "--partition-column",
          "--dt-format",
          "--silence-warnings",
          "--table-pattern",
          "--exclude-tables",
          "--mask-key-file");

  // An increment says under which rules it was merged, and nothing is verified or removed.
  private static final List<String> UNUSED =
      List.of(
          "--dt",
          "--force",
          "--changes",
          "--deletes",
          "--max-deleted",
          "--max-changed",
          "--keep-dropped-shards",
          "--rule",
          "--mark",
          "--delete-when",
          "--change-column",
          "--stamp",
          "--history",
          "--schema",
          "--keep-snapshots",
          "--keep-monthly",
          "--identity-insert");

  @Override
  public List<String> unusedOptions() {
    return UNUSED;
  }

  @Option(names = "--from", paramLabel = "DAY", description = "The first day or hour.")
  private @Nullable AskedPeriod from;

  @Option(
      names = "--to",
      paramLabel = "DAY",
      description = "The last (the latest that is stored or, for an append table, has ended).")
  private @Nullable AskedPeriod to;

  @Spec private CommandSpec spec;
  @Mixin private TableOptions table;
  @Mixin private ConfigOptions config;
  @Mixin private ParallelOption parallel;

  @Option(names = "--dry-run", description = "Check that it can be done, and write nothing.")
  private boolean dryRun;

  @Mixin private EngineOptions engineOptions = new EngineOptions();
  @Mixin private StorageOptions storageOptions;
  @Mixin JsonOption json;

  @Override
  public String groups() {
    return SyncCommand.GROUPS;
  }

  private void warnOfUnusedOptions(CommandContext context) {
    CommandSpec ofNights = Parsers.specOf(new TableOptions());
    CommandSpec ofPlaces = Parsers.specOf(new WarehouseOptions());
    List<String> unused =
        context.options().keySet().stream()
            .filter(
                name ->
                    ofNights.findOption(name) != null
                        && ofPlaces.findOption(name) == null
                        && !USED_BY_MERGES.contains(name)
                        && !UNUSED.contains(name.replace("--when-missing", "--deletes")))
            .toList();
    if (!unused.isEmpty()) {
      context
          .reporter()
          .warning(
              Warning.IGNORED_OPTION,
              "Ignoring %s, because a snapshot is rebuilt as its increment says that it was first"
                  + " made.",
              String.join(", ", unused));
    }
  }

  @Override
  public Result run(CommandContext context) throws IOException {
    AskedPeriod first = from;
    if (first == null || isGiven(spec, "--dt")) {
      throw new UsageException(
          "Name the first day to make with --from, and the last with --to, in place of --dt.");
    }
    try (SourceServers servers = new SourceServers(context)) {
      return run(first, context, servers);
    }
  }

  private Result run(AskedPeriod first, CommandContext context, SourceServers servers)
      throws IOException {
    TableSet<RebuildCommand> tables =
        config.tables(
            context,
            this,
            RebuildCommand::new,
            false,
            (command, taken, everything) ->
                new TableListing(context, command.storageOptions.open(context), servers)
                    .tables(
                        command.table.listed(command.table.connections()),
                        taken,
                        everything,
                        false));
    RebuildCommand shared = tables.shared();
    Storage storage = shared.storageOptions.open(context);
    FileColumns columns =
        new FileColumns(tables, command -> command.table, context, storage, servers);
    List<TableTask> tasks =
        tables.eachStored(
            command -> command.table.copy(context, storage),
            storage,
            null,
            stored -> {
              TableOptions options = stored.command().table;
              return options.mode() == SyncMode.APPEND
                  ? options
                      .job(context, storage, new LogCache(), columns, stored)
                      .backfill(first, to)
                      .task(shared.dryRun, context)
                  : new RebuildJob(
                      options.place(context, storage, stored.entry()),
                      options.mode(),
                      first,
                      to,
                      options.allowsDiscard(),
                      shared.dryRun,
                      () -> options.maskKey(storage));
            });
    if (tasks.stream().allMatch(RebuildJob.class::isInstance)) {
      warnOfUnusedOptions(context);
    }
    return new TableRunner(context, servers, tables.areNamed(), isVerbose())
        .run(tasks, shared.parallel, shared.engineOptions.open(context))
        .result(false);
  }
}
