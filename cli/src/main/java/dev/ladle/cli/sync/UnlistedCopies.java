package dev.ladle.cli.sync;

import dev.ladle.cli.command.Subcommand;
import dev.ladle.cli.options.WarehouseOptions;
import dev.ladle.common.storage.Storage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/** Finds the copies in a file's warehouses that the file does not name. */
final class UnlistedCopies {
  private UnlistedCopies() {}

  static <C extends Subcommand> List<String> of(
      TableSet<C> tables, Function<C, WarehouseOptions> options, Storage storage)
      throws IOException {
    Map<String, TableEntry> byWarehouse = new LinkedHashMap<>();
    Set<List<String>> listed = new HashSet<>();
    for (TableEntry entry : tables.all()) {
      WarehouseOptions warehouse = options.apply(tables.commandOf(entry));
      warehouse
          .directory()
          .map(directory -> storage.resolve(directory).toString())
          .ifPresent(
              directory -> {
                byWarehouse.putIfAbsent(directory, entry);
                listed.add(List.of(directory, warehouse.table()));
              });
    }
    List<String> unlisted = new ArrayList<>();
    for (Map.Entry<String, TableEntry> warehouse : byWarehouse.entrySet()) {
      TableEntry beside = warehouse.getValue();
      for (String name : options.apply(tables.commandOf(beside)).stored(storage).keySet()) {
        if (!listed.contains(List.of(warehouse.getKey(), name))) {
          unlisted.add(beside.group().label(name));
        }
      }
    }
    return unlisted;
  }
}
