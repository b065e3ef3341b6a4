package dev.ladle.tables;

import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.storage.Location;
import java.util.List;

/** One period's place in a table, whether or not anything is stored there. */
public record PeriodPartition(SyncPeriod period, PeriodLayout layout, Location location) {
  /** Returns the values of its partition columns. */
  public List<String> values() {
    return layout.values(period);
  }
}
