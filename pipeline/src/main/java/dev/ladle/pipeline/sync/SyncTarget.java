package dev.ladle.pipeline.sync;

import dev.ladle.common.run.UsageException;
import dev.ladle.common.storage.Location;
import dev.ladle.common.table.DayLayout;
import dev.ladle.common.table.Table;
import org.jspecify.annotations.Nullable;

/** Where partitions go. A null part of the layout follows the latest snapshot. */
public record SyncTarget(
    Table increments,
    Table snapshots,
    @Nullable String partitionColumn,
    @Nullable String dtFormat) {
  /** What the user asks for. A null directory is left to Hive. */
  public record Asked(
      @Nullable Location increments,
      @Nullable Location snapshots,
      @Nullable String partitionColumn,
      @Nullable String dtFormat) {
    public Asked {
      if (increments != null && snapshots != null) {
        checkApart(increments, snapshots);
      }
      DayLayout.DEFAULT.with(partitionColumn, dtFormat);
    }
  }

  public SyncTarget {
    checkApart(increments.location(), snapshots.location());
  }

  private static void checkApart(Location increments, Location snapshots) {
    if ((increments + "/").startsWith(snapshots + "/")
        || (snapshots + "/").startsWith(increments + "/")) {
      throw new UsageException(
          "Increments and snapshots would share "
              + snapshots
              + ". Give each a directory of its own.");
    }
  }

  DayLayout layout(DayLayout otherwise) {
    return otherwise.with(partitionColumn, dtFormat);
  }
}
