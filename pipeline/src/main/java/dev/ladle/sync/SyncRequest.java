package dev.ladle.sync;

import dev.ladle.extract.ReadOptions;
import dev.ladle.mapping.ValueStyle;
import dev.ladle.merge.MergeRules;
import dev.ladle.partition.FileFormat;
import dev.ladle.partition.ForeignText;
import dev.ladle.run.UsageException;
import dev.ladle.table.DayLayout;
import dev.ladle.table.DayTable;
import dev.ladle.table.SourceRequest;
import java.time.Duration;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** All that the user asks of one table. */
public record SyncRequest(
    SourceRequest source,
    Target target,
    Timing timing,
    Storing storing,
    Policy policy,
    OldRows oldRows,
    ReadOptions reading) {
  /** Where partitions go. A null part of the layout follows the latest snapshot. */
  public record Target(
      DayTable increments,
      DayTable snapshots,
      @Nullable String partitionColumn,
      @Nullable String dtFormat) {
    public Target {
      if ((increments + "/").startsWith(snapshots + "/")
          || (snapshots + "/").startsWith(increments + "/")) {
        throw new UsageException(
            "Increments and snapshots would share "
                + snapshots
                + ". Give each a directory of its own.");
      }
      DayLayout.DEFAULT.with(partitionColumn, dtFormat);
    }

    DayLayout layout(DayLayout otherwise) {
      return otherwise.with(partitionColumn, dtFormat);
    }
  }

  /**
   * Which days to read.
   *
   * @param day null for yesterday
   * @param zone null for that of the latest snapshot, or else the server's
   */
  public record Timing(
      @Nullable LocalDate day,
      @Nullable ZoneId zone,
      Duration lookback,
      boolean force,
      boolean full) {}

  /**
   * What may become of rows that MySQL no longer has.
   *
   * @param mayDiscard whether a fresh start may leave them behind
   * @param keepsDroppedShards whether the rows of a shard that is gone simply stay
   */
  public record OldRows(boolean mayDiscard, boolean keepsDroppedShards) {}

  public SyncRequest {
    if (oldRows.mayDiscard && !timing.full) {
      throw new UsageException(
          "--allow-discard applies to a fresh start, which needs --full. Give that too, or leave it"
              + " out.");
    }
    if (oldRows.keepsDroppedShards
        && (source.shardColumn() == null || policy.deletes() != MergeRules.WhenMissing.KEEP)) {
      throw new UsageException(
          "--keep-dropped-shards applies to a table of shards under --deletes keep. Leave it out.");
    }
  }

  /**
   * How to store rows.
   *
   * @param format applies the user's choices to the format of the latest snapshot
   * @param foreign describes a latest snapshot that is another tool's text
   */
  public record Storing(
      UnaryOperator<FileFormat> format,
      ValueStyle.@Nullable Timestamps timestamps,
      ForeignText foreign,
      boolean failsOnSchemaChange) {}

  SyncRequest withTarget(Target other) {
    return new SyncRequest(source, other, timing, storing, policy, oldRows, reading);
  }

  SyncRequest withDay(LocalDate day) {
    return new SyncRequest(
        source,
        target,
        new Timing(day, timing.zone, timing.lookback, timing.force, timing.full),
        storing,
        policy,
        oldRows,
        reading);
  }

  /** What is left to do once every row has been read. */
  SyncRequest afterLoad() {
    return new SyncRequest(
        source,
        target,
        new Timing(timing.day, timing.zone, timing.lookback, false, false),
        storing,
        policy,
        new OldRows(false, oldRows.keepsDroppedShards),
        reading);
  }
}
