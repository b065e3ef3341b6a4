package dev.ladle.pipeline.imports;

import static java.util.stream.Collectors.joining;

import dev.ladle.tables.PeriodLayout;
import dev.ladle.tables.hive.HiveColumn;
import dev.ladle.tables.hive.HiveTable;
import dev.ladle.tables.hive.PartitionValues;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The partition of a Hive table that an import fills.
 *
 * @param fixed the values that the options give. The other columns take theirs from each row
 * @param ofDay whether it holds just the day that is read, so that a retry replaces it
 */
record HivePartitioning(List<String> columns, Map<String, String> fixed, boolean ofDay) {
  static HivePartitioning of(HiveRequest request, @Nullable HiveTable existing) {
    Map<String, String> fixed = new HashMap<>();
    request
        .partition()
        .forEach(
            (column, value) -> {
              if (value != null) {
                fixed.put(column.toLowerCase(Locale.ROOT), value);
              }
            });
    List<String> named =
        request.partition().keySet().stream()
            .map(column -> column.toLowerCase(Locale.ROOT))
            .toList();
    if (request.isHCatalog() && existing != null) {
      existing.checkHasPartitionColumns(named);
      return new HivePartitioning(existing.partitionNames(), fixed, false);
    }
    if (request.day() == null
        || !fixed.isEmpty()
        || (existing != null && existing.partitionColumns().isEmpty())) {
      return new HivePartitioning(named, fixed, false);
    }
    HiveColumn declared =
        existing == null
            ? new HiveColumn(PeriodLayout.DEFAULT.column(), "string", "")
            : existing.partitionColumns().get(0);
    String column = named.isEmpty() ? declared.name() : named.get(0);
    return new HivePartitioning(
        List.of(column),
        Map.of(
            column,
            PeriodLayout.DEFAULT
                .with(null, declared.type().endsWith("int") ? "yyyyMMdd" : null)
                .value(request.day())),
        true);
  }

  List<String> open() {
    return columns.stream().filter(column -> !fixed.containsKey(column)).toList();
  }

  /** Gives the open columns these values. */
  HivePartitioning with(List<String> values) {
    Map<String, String> all = new HashMap<>(fixed);
    List<String> open = open();
    IntStream.range(0, open.size()).forEach(i -> all.put(open.get(i), values.get(i)));
    return new HivePartitioning(columns, all, ofDay);
  }

  /** Returns the values so far. An open column has that of NULL. */
  List<String> values() {
    return columns.stream()
        .map(column -> fixed.getOrDefault(column, PartitionValues.OF_NULL))
        .toList();
  }

  @Override
  public String toString() {
    return columns.stream()
        .map(column -> column + "=" + fixed.getOrDefault(column, "(from each row)"))
        .collect(joining("/"));
  }
}
