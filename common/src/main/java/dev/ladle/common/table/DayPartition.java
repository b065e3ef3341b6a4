package dev.ladle.common.table;

import dev.ladle.common.storage.Location;
import java.time.LocalDate;
import java.util.List;

/** One day's place in a table, whether or not anything is stored there. */
public record DayPartition(LocalDate day, DayLayout layout, Location location) {

  /** Returns the values of its partition columns. */
  public List<String> values() {
    return List.of(layout.value(day));
  }
}
