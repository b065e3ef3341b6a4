package dev.ladle.pipeline.plan;

import static java.util.Objects.requireNonNullElse;

import dev.ladle.common.run.UsageException;
import dev.ladle.common.storage.Location;
import dev.ladle.tables.PeriodLayout;
import dev.ladle.tables.Table;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where partitions go. A null part of the layout follows the latest snapshot.
 *
 * @param increments null unless the mode is merge
 * @param snapshots in the other modes, the one table that they keep
 */
public record SyncTarget(
    @Nullable Table increments,
    Table snapshots,
    @Nullable String partitionColumn,
    @Nullable String dtFormat,
    @Nullable String hourColumn) {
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
      PeriodLayout.DEFAULT.with(partitionColumn, dtFormat);
    }
  }

  public SyncTarget {
    if (increments != null) {
      checkApart(increments.location(), snapshots.location());
    }
  }

  public List<Table> tables() {
    return increments == null ? List.of(snapshots) : List.of(snapshots, increments);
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

  /** {@code hourly} is null to follow the other layout, or else a Hive table. */
  PeriodLayout layout(PeriodLayout otherwise, @Nullable Boolean hourly) {
    String hours =
        Stream.of(otherwise.hourColumn(), hourColumn)
            .filter(Objects::nonNull)
            .findFirst()
            .orElse(null);
    return otherwise
        .with(partitionColumn, dtFormat)
        .withHourColumn(
            hourly == null ? hours : hourly ? requireNonNullElse(hours, PeriodLayout.HOUR) : null);
  }
}
