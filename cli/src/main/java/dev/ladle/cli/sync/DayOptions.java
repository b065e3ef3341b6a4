package dev.ladle.cli.sync;

import dev.ladle.cli.options.WarehouseOptions;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Storage;
import dev.ladle.pipeline.feed.AskedPeriod;
import dev.ladle.pipeline.feed.Timing;
import dev.ladle.pipeline.hive.HiveNames;
import dev.ladle.pipeline.plan.SyncTarget;
import dev.ladle.tables.manifest.SyncMode;
import java.time.Duration;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Which days to make, and how they are cut and named. */
final class DayOptions {

  private enum Period {
    DAY,
    HOUR
  }

  @Option(
      names = "--dt",
      paramLabel = "DAY",
      description =
          "The day to make: a date, today, yesterday (the default), or an hour such as"
              + " 2024-03-01T13.")
  private @Nullable AskedPeriod day;

  @Option(
      names = "--period",
      paramLabel = "UNIT",
      description = "A partition for each day (the default for a new table), or for each hour.")
  private @Nullable Period period;

  @Option(
      names = "--time-zone",
      paramLabel = "ZONE",
      description = "Where days are cut, as in Asia/Shanghai or +08:00 (the server's).")
  private @Nullable ZoneId zone;

  @Option(
      names = "--lookback",
      paramLabel = "TIME",
      description = "How far each window reaches back into the last (10m).")
  private Duration lookback = Duration.ofMinutes(10);

  @Option(names = "--force", description = "Redo the latest day, by merging a fresh read onto it.")
  private boolean force;

  @Option(names = "--full", description = "Read every row again, and merge that onto the snapshot.")
  private boolean full;

  @Option(
      names = "--partition-column",
      paramLabel = "NAME",
      description = "The name in each partition's directory (dt).")
  private @Nullable String partitionColumn;

  @Option(
      names = "--dt-format",
      paramLabel = "PATTERN",
      description = "How the day is spelled there, as in yyyyMMdd (yyyy-MM-dd).")
  private @Nullable String dtFormat;

  Timing timing() {
    return new Timing(
        day, null, period == null ? null : period == Period.HOUR, zone, lookback, force, full);
  }

  /** {@code hive} is null if no Hive table is kept. */
  SyncTarget.Asked target(WarehouseOptions warehouse, @Nullable HiveNames hive, Storage storage) {
    Location snapshots = warehouse.snapshots(storage);
    if (snapshots == null && (hive == null || hive.snapshots() == null)) {
      throw WarehouseOptions.missing(
          warehouse.mode() == SyncMode.APPEND ? "--increment-dir" : "--snapshot-dir");
    }
    Location increments = warehouse.increments(storage);
    if (increments == null
        && warehouse.mode() == SyncMode.MERGE
        && (hive == null || hive.increments() == null)) {
      throw WarehouseOptions.missing("--increment-dir");
    }
    return new SyncTarget.Asked(increments, snapshots, partitionColumn, dtFormat);
  }
}
