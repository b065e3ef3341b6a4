package dev.ladle.cli.sync;

import static java.util.stream.Collectors.joining;

import dev.ladle.cli.options.WarehouseOptions;
import dev.ladle.common.run.Glob;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.storage.Storage;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.pipeline.plan.RememberedSettings;
import dev.ladle.tables.Table;
import java.io.IOException;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** The masks and exclusions of a run's other tables, which a new table may be a copy of. */
final class HiddenElsewhere {
  private static final String CLEAR = "(?is).*=\\s*clear\\s*";

  /** The table that hides each name or pattern. */
  private final Map<String, String> hidden = new LinkedHashMap<>();

  /** A table that has left the file or the source still counts, since it may have been renamed. */
  HiddenElsewhere(TableSet<SyncCommand> tables, Storage storage) throws IOException {
    Set<String> warehouses = new HashSet<>();
    for (TableEntry entry : tables.all()) {
      add(entry.label(), Settings.join(entry.levels()));
      WarehouseOptions warehouse = tables.commandOf(entry).table.warehouse();
      if (warehouse.directory().filter(warehouses::add).isPresent()) {
        for (Map.Entry<String, Table> copy : warehouse.stored(storage).entrySet()) {
          add(entry.group().label(copy.getKey()), storedBy(copy.getValue()));
        }
      }
    }
  }

  private static Map<String, List<String>> storedBy(Table copy) throws IOException {
    try {
      return Settings.asOptions(RememberedSettings.of(copy.state()).values());
    } catch (LadleException e) {
      throw new LadleException(
          e,
          "It cannot be told which columns %s hides, so no new table is copied. %s",
          copy,
          e.getMessage());
    }
  }

  private void add(String table, Map<String, List<String>> options) {
    Settings.ADDITIVE.stream()
        .flatMap(option -> Settings.entries(options.getOrDefault(option, List.of())))
        .filter(entry -> !entry.matches(CLEAR))
        .forEach(entry -> hidden.putIfAbsent(Settings.columnOf(entry), table));
  }

  /** Fails if a new table has such a column in clear, and nothing is said of that. */
  void check(TableEntry entry, List<SourceColumn> clear) {
    Map<String, List<String>> options = Settings.join(entry.levels());
    List<String> settled =
        Stream.of("--mask", "--columns")
            .flatMap(option -> Settings.entries(options.getOrDefault(option, List.of())))
            .map(Settings::columnOf)
            .toList();
    Map<String, String> exposed = new LinkedHashMap<>();
    for (String column : Relation.names(clear)) {
      if (settled.stream().noneMatch(name -> Glob.matches(name, column))) {
        hidden.entrySet().stream()
            .filter(other -> Glob.matches(other.getKey(), column))
            .findFirst()
            .ifPresent(other -> exposed.put(column, other.getValue()));
      }
    }
    if (!exposed.isEmpty()) {
      throw new LadleException(
          "This new table is not copied, because it would show %s. Name %s in its --mask or"
              + " --exclude-columns, or leave the table out with --exclude-tables. If the values"
              + " are harmless, say so with --mask %s=clear.",
          exposed.entrySet().stream()
              .map(column -> column.getKey() + ", which " + column.getValue() + " hides")
              .collect(joining(", and ")),
          exposed.size() == 1 ? "that" : "those",
          exposed.keySet().iterator().next());
    }
  }
}
