package dev.ladle.pipeline.plan;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.run.UsageException;
import java.time.YearMonth;
import java.util.List;
import java.util.NavigableSet;
import org.jspecify.annotations.Nullable;

/**
 * How many periods to keep. A null count keeps all.
 *
 * @param monthly whether each month's last snapshot stays too
 */
public record Retention(
    @Nullable Integer snapshots, @Nullable Integer increments, boolean monthly) {
  public Retention {
    if ((snapshots != null && snapshots < 1) || (increments != null && increments < 1)) {
      throw new UsageException(
          "--keep-snapshots and --keep-increments must be at least 1. Leave them out to keep every"
              + " day.");
    }
    if (monthly && snapshots == null) {
      throw new UsageException(
          "--keep-monthly spares snapshots from --keep-snapshots. Give that too.");
    }
  }

  /**
   * Returns the periods that are too old, among a table's finished ones. An open period comes on
   * top of the count, so that the last whole one stays.
   */
  public List<SyncPeriod> due(
      NavigableSet<SyncPeriod> finished,
      boolean latestIsOpen,
      SyncPeriod latest,
      boolean ofSnapshots) {
    Integer keep = ofSnapshots ? snapshots : increments;
    List<SyncPeriod> whole =
        finished.headSet(latest, !latestIsOpen).stream()
            .filter(period -> !period.isUnstamped())
            .toList();
    return whole.subList(0, keep == null ? 0 : Math.max(0, whole.size() - keep)).stream()
        .filter(
            period ->
                !(monthly && ofSnapshots)
                    || YearMonth.from(period.day())
                        .equals(YearMonth.from(requireNonNull(finished.higher(period)).day())))
        .toList();
  }
}
