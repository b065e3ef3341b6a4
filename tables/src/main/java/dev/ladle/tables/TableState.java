package dev.ladle.tables;

import dev.ladle.common.model.SyncPeriod;
import dev.ladle.tables.manifest.Manifest;
import dev.ladle.tables.manifest.SyncMode;
import java.io.IOException;
import java.util.Collections;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * One reading of a table.
 *
 * @param periods every period that has a place, finished or not
 * @param latest the latest finished period
 * @param manifest that period's; null if another tool wrote it
 */
public record TableState(
    Table table,
    NavigableMap<SyncPeriod, PeriodPartition> periods,
    @Nullable PeriodPartition latest,
    @Nullable Manifest manifest) {
  public TableState {
    periods = Collections.unmodifiableNavigableMap(periods);
  }

  static TableState read(Table table) throws IOException {
    NavigableMap<SyncPeriod, PeriodPartition> periods = table.periods();
    for (PeriodPartition place : periods.descendingMap().values()) {
      if (table.isFinished(place)) {
        return new TableState(
            table, periods, place, table.read(place).map(Partition::manifest).orElse(null));
      }
    }
    return new TableState(table, periods, null, null);
  }

  public boolean isEmpty() {
    return latest == null;
  }

  /** True if {@code sync} keeps it in the append mode. */
  public boolean isAppended() {
    return manifest != null && manifest.provenance().mode() == SyncMode.APPEND;
  }

  /** False for a period that lies elsewhere or has another table format, which is only read. */
  public boolean owns(PeriodPartition place) {
    return place.equals(table.place(place.layout(), place.period()));
  }

  /** Looks into each period's place, which a night seldom needs. */
  public NavigableMap<SyncPeriod, PeriodPartition> readFinished() throws IOException {
    NavigableMap<SyncPeriod, PeriodPartition> finished = new TreeMap<>();
    for (PeriodPartition place : periods.values()) {
      if (place.equals(latest) || table.isFinished(place)) {
        finished.put(place.period(), place);
      }
    }
    return finished;
  }
}
