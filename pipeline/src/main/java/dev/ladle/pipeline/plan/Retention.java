package dev.ladle.pipeline.plan;

import dev.ladle.pipeline.run.SyncCatalog;
import static java.util.Objects.requireNonNull;

import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Warning;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Lock;
import dev.ladle.pipeline.source.LatestSnapshot;
import dev.ladle.tables.Partition;
import dev.ladle.tables.PeriodPartition;
import dev.ladle.tables.Table;
import dev.ladle.tables.manifest.Provenance;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.YearMonth;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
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

  /** Removes what has expired, under the table's lock, and returns where it was. */
  List<Location> apply(SyncCatalog catalog, Lock lock, Reporter reporter) throws IOException {
    SyncTarget target = catalog.target();
    List<Location> removed = new ArrayList<>();
    LatestSnapshot latest =
        snapshots == null && increments == null ? null : LatestSnapshot.find(target.snapshots());
    if (latest == null) {
      return removed;
    }
    // An open day comes on top of the count, so that the last whole day stays.
    SyncPeriod closed = latest.period().plus(latest.isOpen() ? -1 : 0);
    for (Table table : target.tables()) {
      boolean ofSnapshots = table.equals(target.snapshots());
      Integer keep = ofSnapshots ? snapshots : increments;
      if (keep == null) {
        continue;
      }
      NavigableMap<SyncPeriod, PeriodPartition> days = table.finishedPeriods();
      List<PeriodPartition> whole =
          days.headMap(closed, true).values().stream()
              .filter(place -> !place.period().isUnstamped())
              .toList();
      for (PeriodPartition partition : whole.subList(0, Math.max(0, whole.size() - keep))) {
        if (mayRemove(
            table,
            partition,
            ofSnapshots ? requireNonNull(days.higherEntry(partition.period())).getValue() : null,
            reporter)) {
          lock.checkHeld();
          catalog.forget(table, partition);
          table.expire(partition, lock, reporter);
          removed.add(partition.location());
        }
      }
    }
    return removed;
  }

  /** {@code next} is the snapshot that follows, and null for an increment. */
  private boolean mayRemove(
      Table table, PeriodPartition partition, @Nullable PeriodPartition next, Reporter reporter)
      throws IOException {
    if (monthly
        && next != null
        && !YearMonth.from(partition.period().day()).equals(YearMonth.from(next.period().day()))) {
      return false;
    }
    try {
      Partition stored = table.read(partition).orElse(null);
      if (stored == null || stored.provenance().day() == null || !table.owns(partition)) {
        return false;
      }
      stored.data();
      // The last snapshot before a rebuild holds rows that no later one has.
      return next == null
          || table
              .read(next)
              .map(later -> later.provenance().day())
              .map(Provenance.Day::lastRebuild)
              .filter(
                  day ->
                      partition.period().day().isBefore(day)
                          || (partition.period().isHour() && startsAfresh(table, next)))
              .isEmpty();
    } catch (LadleException e) {
      reporter.warning(
          Warning.PARTITION_KEPT,
          "Keeping an expired partition, because something else has changed it. " + e.getMessage());
      return false;
    }
  }

  /** The day of a fresh start does not say in which hour it was. */
  private static boolean startsAfresh(Table table, PeriodPartition hour) {
    try {
      return table.read(hour).filter(found -> found.provenance().inputs().isEmpty()).isPresent();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
