package dev.ladle.common.table;

import dev.ladle.common.storage.Location;
import java.time.LocalDate;

/** One day's place in a table, whether or not anything is stored there. */
public record DayPartition(LocalDate day, DayLayout layout, Location location) {
  /** Returns the day as the partition column holds it. */
  public String value() {
    return layout.value(day);
  }
}
