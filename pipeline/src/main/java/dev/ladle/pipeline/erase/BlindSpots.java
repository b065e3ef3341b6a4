package dev.ladle.pipeline.erase;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import dev.ladle.common.run.Words;
import dev.ladle.tables.manifest.Manifest;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Names the stored values that may be a person's, and that a request cannot be tested against. */
record BlindSpots(Manifest latest, List<StoredPeriod> periods) {
  /** A column that the source has renamed is two columns in the copy. */
  List<String> ofSearch(List<String> searched) {
    List<String> found = new ArrayList<>();
    if (formerColumns(periods).keySet().stream().noneMatch(searched::contains)) {
      formerColumns(
              periods.stream().filter(period -> !columnsOf(period).containsAll(searched)).toList())
          .forEach(
              (column, count) ->
                  found.add(
                      "the column %s in %s without %s. If that is its former name, search by both"
                          .formatted(
                              column,
                              Words.count(count, "partition"),
                              String.join(" or ", searched))));
    }
    for (StoredPeriod period : periods) {
      if (period.keys().stream()
              .anyMatch(
                  keys ->
                      keys.schema().columns().stream().anyMatch(column -> column.type().isText()))
          && !CommonColumns.keyOf(period.manifest(), latest).containsAll(searched)
          && periods.stream()
              .noneMatch(
                  other ->
                      !other.table().equals(period.table())
                          && other.place().period().isBefore(period.place().period()))) {
        found.add(
            "the deleted keys in "
                + period.place().location()
                + ", whose rows are no longer stored. Search by the key too");
      }
    }
    return found;
  }

  /** Such a column may be a masked one's former name, or computed from it. */
  List<String> ofMasks() {
    return formerColumns(periods).entrySet().stream()
        .filter(column -> !latest.choices().hides(column.getKey()))
        .map(
            column ->
                "the column %s in %s, which the table no longer has and no mask names"
                    .formatted(column.getKey(), Words.count(column.getValue(), "partition")))
        .toList();
  }

  /** Counts the partitions that have each column which is no longer read. */
  private Map<String, Long> formerColumns(List<StoredPeriod> among) {
    List<String> present = columnsOf(latest);
    return among.stream()
        .flatMap(period -> columnsOf(period).stream())
        .filter(name -> !present.contains(name))
        .collect(groupingBy(name -> name, TreeMap::new, counting()));
  }

  private List<String> columnsOf(StoredPeriod period) {
    Manifest own = period.manifest();
    return own != null && own.provenance().source() != null
        ? columnsOf(own)
        : period.rows().schema().names().stream().map(CommonColumns.names(own, latest)).toList();
  }

  private List<String> columnsOf(Manifest manifest) {
    return requireNonNull(manifest.provenance().source()).mysqlTypes().keySet().stream()
        .map(CommonColumns.names(manifest, latest))
        .toList();
  }
}
