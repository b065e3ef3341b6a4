package dev.ladle.cli.files;

import static java.util.Objects.requireNonNullElseGet;

import dev.ladle.cli.command.CommandContext;
import dev.ladle.cli.options.CopyFinder;
import dev.ladle.cli.options.SourceNameOption;
import dev.ladle.cli.options.WarehouseOptions;
import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Storage;
import dev.ladle.pipeline.feed.AskedPeriod;
import dev.ladle.tables.Partition;
import dev.ladle.tables.registry.Tables;
import java.io.IOException;
import java.time.LocalDateTime;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/**
 * Names one partition: by its path, or by the options that tell {@code sync} where a table's copy
 * lies.
 */
final class PartitionOptions {
  @Parameters(
      arity = "0..1",
      paramLabel = "DIR",
      description = "A partition. For an Iceberg table, DIR@DAY.")
  private @Nullable String path;

  @Mixin private WarehouseOptions warehouse = new WarehouseOptions();
  @Mixin private SourceNameOption source = new SourceNameOption();

  @Option(
      names = "--dt",
      paramLabel = "DAY",
      description = "With --table, the day or hour (the latest).")
  private @Nullable AskedPeriod day;

  /** Returns null if the options name a table. */
  @Nullable Location path(Storage storage) {
    if (path == null
        ? !warehouse.isGiven()
        : warehouse.isGiven() || warehouse.hive().isGiven() || day != null) {
      throw new UsageException(
          "Give either a directory, or --table with the options that tell sync where its copy"
              + " lies.");
    }
    return path == null ? null : storage.resolve(path);
  }

  CopyFinder table(CommandContext context, Storage storage) {
    return warehouse.finder(context, storage, source::database);
  }

  /** Returns null for the latest. */
  @Nullable SyncPeriod period(CommandContext context) {
    AskedPeriod asked = day;
    return asked == null
        ? null
        : requireNonNullElseGet(
            asked.fixed(),
            () ->
                asked.first(
                    LocalDateTime.now(context.clock().withZone(ZoneId.systemDefault())), false));
  }

  /** Returns the increment that is named, or that of the named table's period. */
  Partition increment(CommandContext context, Storage storage) throws IOException {
    Location place = path(storage);
    if (place == null) {
      Location increments = warehouse.increments(storage);
      if (increments == null) {
        throw WarehouseOptions.missing("--increment-dir");
      }
      if (Tables.open(increments).state().isEmpty()) {
        throw new LadleException(
            "%s has no increments. Only the merge mode writes them, from its second night on.",
            increments);
      }
      place = CopyFinder.find(Tables.open(increments), period(context)).location();
    }
    Location named = place;
    return Tables.partitionAt(named)
        .orElseThrow(
            () ->
                new LadleException(
                    "ladle sync did not write %s. Name a partition of a table's increments.",
                    named));
  }
}
