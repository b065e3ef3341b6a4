package dev.ladle.it.simulation;

import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.rows.ValuePrinter;
import dev.ladle.common.storage.Location;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.tables.Partition;
import dev.ladle.tables.PeriodPartition;
import dev.ladle.tables.Table;
import dev.ladle.tables.registry.Tables;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * What a reader finds in the warehouse: each finished period's rows, as maps from column to value.
 */
record Copy(NavigableMap<SyncPeriod, Copy.Period> periods) {
  /** {@code identity} changes whenever the period is written again. */
  record Period(String identity, boolean open, List<Map<String, String>> rows) {}

  static final Copy EMPTY = new Copy(new TreeMap<>());

  /**
   * With a copy that was read {@code before}, it reads only the periods that have been written
   * since.
   */
  static Copy read(Location directory, Copy before) throws IOException {
    Table table = Tables.open(directory);
    NavigableMap<SyncPeriod, Period> periods = new TreeMap<>();
    for (PeriodPartition place : table.state().readFinished().values()) {
      Partition partition = table.read(place).orElseThrow();
      Period known = before.periods.get(place.period());
      String identity = partition.manifest().identity();
      Dataset data = partition.data();
      periods.put(
          place.period(),
          known != null && known.identity.equals(identity)
              ? known
              : new Period(identity, partition.provenance().day().open(), rows(data)));
    }
    return new Copy(periods);
  }

  static List<Map<String, String>> rows(Dataset data) throws IOException {
    List<Map<String, String>> rows = new ArrayList<>();
    data.forEach(
        batch -> {
          for (int row = 0; row < batch.size(); row++) {
            Map<String, String> cells = new TreeMap<>();
            for (int column = 0; column < batch.schema().size(); column++) {
              if (!batch.column(column).isNull(row)) {
                cells.put(
                    batch.schema().name(column), ValuePrinter.show(batch.column(column), row));
              }
            }
            rows.add(cells);
          }
        });
    rows.sort(Comparator.comparing(Map::toString));
    return rows;
  }
}
