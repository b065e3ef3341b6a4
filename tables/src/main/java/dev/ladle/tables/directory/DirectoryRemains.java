package dev.ladle.tables.directory;

import dev.ladle.common.storage.Location;
import dev.ladle.tables.Remains;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** Sorts all that lies in a table's directory and is no part of a period. */
record DirectoryRemains(Set<Location> periods, Remains found) {
  /** These hold no row. */
  private static final Pattern HARMLESS =
      Pattern.compile(
          "_ladle\\.json|_verified\\.json|_removed-\\d+|\\..*\\.crc|.*\\.lzo\\.index|\\..+\\.ladle-lock"
              + "|\\.ladle-(table-lock|failure\\.json|settings\\.json|notes|erased|job-.*|unswept.*)");

  private static final Pattern WORKING = Pattern.compile("\\.ladle-(load|links|new-.*)");

  static Remains of(DirectoryTable table) throws IOException {
    Set<Location> periods = new HashSet<>();
    table.state().readFinished().values().forEach(place -> periods.add(place.location()));
    DirectoryRemains sorter =
        new DirectoryRemains(periods, new Remains(new ArrayList<>(), new ArrayList<>()));
    boolean iceberg = IcebergDirectory.isTable(table.location());
    for (Location.Entry entry : table.location().listIfPresent()) {
      if (!iceberg
          || !Set.of(
                  "data", IcebergDirectory.METADATA, FormerDirectories.of(table.location()).name())
              .contains(entry.name())) {
        sorter.sort(table.location(), entry);
      }
    }
    return sorter.found;
  }

  private void sort(Location parent, Location.Entry entry) throws IOException {
    Location path = parent.child(entry.name());
    if (periods.contains(path)
        || periods.stream().anyMatch(period -> period.parent().equals(path))) {
      for (Location.Entry child : path.list()) {
        if (!periods.contains(path) || !child.isVisible()) {
          sort(path, child);
        }
      }
    } else if (!HARMLESS.matcher(entry.name()).matches() && holdsBytes(path, entry)) {
      (WORKING.matcher(entry.name()).matches() || Staging.LEFTOVER.matcher(entry.name()).matches()
              ? found.own()
              : found.foreign())
          .add(path.toString());
    }
  }

  private static boolean holdsBytes(Location path, Location.Entry entry) throws IOException {
    for (Location.Entry child : entry.directory() ? path.list() : List.<Location.Entry>of()) {
      if (!Staging.LEFTOVER.matcher(child.name()).replaceFirst("$2").equals("lock")
          && holdsBytes(path.child(child.name()), child)) {
        return true;
      }
    }
    return !entry.directory() && entry.bytes() > 0;
  }
}
