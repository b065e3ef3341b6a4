package dev.ladle.pipeline.run;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Warning;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Lock;
import dev.ladle.pipeline.feed.PeriodPlan;
import dev.ladle.pipeline.plan.Plan;
import dev.ladle.pipeline.plan.Retention;
import dev.ladle.pipeline.plan.SyncTarget;
import dev.ladle.pipeline.source.LatestSnapshot;
import dev.ladle.tables.Partition;
import dev.ladle.tables.PeriodPartition;
import dev.ladle.tables.Table;
import dev.ladle.tables.TableFormat;
import dev.ladle.tables.TableState;
import dev.ladle.tables.manifest.Provenance;
import java.io.IOException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Removes the periods that a table's {@link Retention} no longer keeps. */
record Expiration(Retention retention, SyncCatalog catalog, Reporter reporter) {
  /** One partition to remove. */
  record Expired(Table table, PeriodPartition place) {}

  /** Removes them under the table's lock, and returns where they were. */
  List<Location> apply(Lock lock) throws IOException {
    List<Location> removed = new ArrayList<>();
    for (Expired each : find(null)) {
      lock.checkHeld();
      catalog.forget(each.table, each.place);
      each.table.expire(each.place, lock, reporter);
      removed.add(each.place.location());
    }
    return removed;
  }

  /** {@code coming} is a night that is planned, and whose periods count as if they were there. */
  List<Expired> find(@Nullable Night coming) throws IOException {
    List<Expired> found = new ArrayList<>();
    if (retention.snapshots() == null && retention.increments() == null) {
      return found;
    }
    SyncTarget target = catalog.target();
    TableState snapshots = target.snapshots().state();
    LatestSnapshot stored = LatestSnapshot.of(snapshots);
    NavigableMap<SyncPeriod, Boolean> open =
        new TreeMap<>(stored == null ? Map.of() : Map.of(stored.period(), stored.isOpen()));
    List<PeriodPlan> planned = coming == null ? List.of() : coming.periods();
    planned.forEach(period -> open.put(period.when(), period.open()));
    for (Table table : target.tables()) {
      boolean ofSnapshots = table.equals(target.snapshots());
      if (open.isEmpty()
          || (ofSnapshots ? retention.snapshots() : retention.increments()) == null) {
        continue;
      }
      TableState state = ofSnapshots ? snapshots : table.state();
      NavigableMap<SyncPeriod, PeriodPartition> finished = state.readFinished();
      NavigableSet<SyncPeriod> all = new TreeSet<>(finished.keySet());
      if (coming != null && (ofSnapshots || coming.plan().step() instanceof Plan.Step.Merge)) {
        planned.forEach(period -> all.add(period.when()));
      }
      for (SyncPeriod period :
          retention.due(all, open.lastEntry().getValue(), open.lastKey(), ofSnapshots)) {
        PeriodPartition place = finished.get(period);
        PeriodPartition next = ofSnapshots ? finished.get(all.higher(period)) : null;
        if (place == null) {
          found.add(
              new Expired(table, table.place(requireNonNull(coming).shape().layout(), period)));
        } else if (!(ofSnapshots
                && next == null
                && requireNonNull(coming).plan().step() instanceof Plan.Step.Load)
            && mayRemove(state, place, next)) {
          found.add(new Expired(table, place));
        }
      }
    }
    return found;
  }

  /** {@code next} is the snapshot that follows. */
  private boolean mayRemove(TableState state, PeriodPartition place, @Nullable PeriodPartition next)
      throws IOException {
    try {
      Partition stored = state.table().read(place).orElse(null);
      if (stored == null || stored.provenance().day() == null || !state.owns(place)) {
        return false;
      }
      // An Iceberg table deletes only the files that it lists, and a period that has lost one is of
      // no use.
      if (state.table().format() != TableFormat.ICEBERG) {
        stored.data();
      }
      // The last snapshot before a fresh start holds rows that no later one has.
      Provenance later =
          next == null ? null : state.table().read(next).map(Partition::provenance).orElse(null);
      LocalDate freshStart = later == null || later.day() == null ? null : later.day().freshStart();
      // The day of a fresh start does not say in which hour it was.
      return freshStart == null
          || !(place.period().day().isBefore(freshStart)
              || (place.period().isHour() && requireNonNull(later).inputs().isEmpty()));
    } catch (LadleException e) {
      reporter.warning(
          Warning.PARTITION_KEPT,
          "Keeping an expired partition, because something else has changed it. " + e.getMessage());
      return false;
    }
  }
}
