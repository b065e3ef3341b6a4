package dev.ladle.cli.sync;

import dev.ladle.cli.command.CommandContext;
import dev.ladle.cli.command.Result;
import dev.ladle.cli.command.Subcommand;
import dev.ladle.cli.options.ConnectionOptions;
import dev.ladle.cli.options.StorageOptions;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Problem;
import dev.ladle.common.storage.Storage;
import dev.ladle.extractor.log.LogCache;
import dev.ladle.extractor.log.ReplicationSlot;
import dev.ladle.extractor.source.Login;
import dev.ladle.extractor.source.SourceDatabase;
import dev.ladle.pipeline.logged.SlotPins;
import dev.ladle.tables.directory.DirectoryTable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    description = {
      "Give up the replication slot that keeps PostgreSQL's log for a warehouse.",
      "With --table, only that table lets go of it. A table that is synced again reloads."
    },
    footer =
        "  ladle drop-slot --connect jdbc:postgresql://db/shop --username etl --warehouse-dir"
            + " hdfs:///warehouse/shop")
public final class DropSlotCommand extends Subcommand {
  @Mixin private ConnectionOptions connection;

  @Option(
      names = "--warehouse-dir",
      required = true,
      paramLabel = "DIR",
      description = "The directory that holds the tables' own.")
  private String warehouse = "";

  @Option(
      names = "--table",
      paramLabel = "NAME",
      description = "The one table, or its directory's name.")
  private @Nullable String table;

  @Mixin private StorageOptions storageOptions;

  @Override
  public Result run(CommandContext context) throws IOException {
    Storage storage = storageOptions.open(context);
    SlotPins pins = new SlotPins(storage.resolve(warehouse));
    List<String> lines = new ArrayList<>();
    for (Login login : connection.logins(context, storage)) {
      try (SourceDatabase database =
              context.host().sources().connect(login, 2, context.reporter());
          LogCache cache = new LogCache()) {
        ReplicationSlot slot =
            database
                .changeLog(cache)
                .readBy(pins::reader, false)
                .slot()
                .orElseThrow(
                    () ->
                        new LadleException(
                            "Only PostgreSQL has replication slots. Check --connect."));
        if (table != null) {
          release(table, slot, pins, database);
          lines.add(table + " no longer holds the slot " + slot.name() + ".");
        }
        if (table == null || pins.advance(slot).isEmpty()) {
          if (!slot.drop() && table == null) {
            pins.forget(slot.name());
            throw new LadleException(
                "%s has no slot %s, which would be this warehouse's. Check --connect and"
                    + " --warehouse-dir.",
                login, slot.name());
          }
          pins.forget(slot.name());
          lines.add("Dropped the slot " + slot.name() + ".");
        }
      }
    }
    return new Result(Result.SUCCESS, lines, Map.of());
  }

  private static void release(
      String table, ReplicationSlot slot, SlotPins pins, SourceDatabase database)
      throws IOException {
    boolean pinned = false;
    for (String directory :
        List.of(
            table,
            DirectoryTable.snapshots(pins.warehouse(), table).name(),
            DirectoryTable.increments(pins.warehouse(), table).name())) {
      pinned |= pins.release(slot.name(), directory);
    }
    if (!pinned) {
      throw new LadleException(
          "%s does not hold the slot %s. ladle status names the table that does.",
          table, slot.name());
    }
    try {
      slot.leave(database.metadata().table(table));
    } catch (LadleException e) {
      if (e.problem() != Problem.NO_SUCH_TABLE) {
        throw e;
      }
    }
  }
}
