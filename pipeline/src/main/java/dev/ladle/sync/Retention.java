package dev.ladle.sync;

import static java.util.Objects.requireNonNull;

import dev.ladle.partition.Datasets;
import dev.ladle.partition.Manifest;
import dev.ladle.partition.Provenance;
import dev.ladle.partition.Staging;
import dev.ladle.run.LadleException;
import dev.ladle.run.Reporter;
import dev.ladle.run.UsageException;
import dev.ladle.storage.Location;
import dev.ladle.table.DayTable;
import java.io.IOException;
import java.time.LocalDate;
import java.time.YearMonth;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import org.jspecify.annotations.Nullable;

/**
 * How many days to keep. A null count keeps all.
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
  List<Location> apply(SyncRequest.Target target, Registry registry, Reporter reporter)
      throws IOException {
    List<Location> removed = new ArrayList<>();
    Prior latest = snapshots == null && increments == null ? null : Prior.find(target.snapshots());
    if (latest == null) {
      return removed;
    }
    // An open day comes on top of the count, so that the last whole day stays.
    LocalDate closed = latest.isOpen() ? latest.day().minusDays(1) : latest.day();
    for (DayTable table : List.of(target.snapshots(), target.increments())) {
      boolean ofSnapshots = table.equals(target.snapshots());
      Integer keep = ofSnapshots ? snapshots : increments;
      if (keep == null) {
        continue;
      }
      NavigableMap<LocalDate, DayTable.Partition> days = table.finishedDays();
      List<DayTable.Partition> whole = List.copyOf(days.headMap(closed, true).values());
      for (DayTable.Partition partition : whole.subList(0, Math.max(0, whole.size() - keep))) {
        if (mayRemove(
            partition,
            ofSnapshots ? requireNonNull(days.higherEntry(partition.day())).getValue() : null,
            reporter)) {
          registry.forget(table, partition);
          remove(partition.location(), reporter);
          removed.add(partition.location());
        }
      }
    }
    return removed;
  }

  /** {@code next} is the snapshot that follows, and null for an increment. */
  private boolean mayRemove(
      DayTable.Partition partition, DayTable.@Nullable Partition next, Reporter reporter)
      throws IOException {
    if (monthly
        && next != null
        && !YearMonth.from(partition.day()).equals(YearMonth.from(next.day()))) {
      return false;
    }
    try {
      Manifest manifest = Manifest.read(partition.location()).orElse(null);
      if (manifest == null || manifest.provenance().day() == null) {
        return false;
      }
      Datasets.published(partition.location(), manifest);
      // The last snapshot before a fresh start holds rows that no later one has.
      return next == null
          || Manifest.read(next.location())
              .map(later -> later.provenance().day())
              .map(Provenance.Day::freshStart)
              .filter(partition.day()::isBefore)
              .isEmpty();
    } catch (LadleException e) {
      reporter.warning(
          "Keeping an expired partition, because something else has changed it. " + e.getMessage());
      return false;
    }
  }

  private static void remove(Location partition, Reporter reporter) throws IOException {
    try (Staging staging = Staging.begin(partition, reporter)) {
      staging.removeTarget();
    }
  }
}
