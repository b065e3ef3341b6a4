package dev.ladle.cli.sync;

import static java.util.stream.Collectors.joining;

import dev.ladle.cli.options.WarehouseOptions;
import dev.ladle.common.run.Glob;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Warning;
import dev.ladle.common.storage.Storage;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.pipeline.advice.PersonalColumns;
import dev.ladle.pipeline.plan.RememberedSettings;
import dev.ladle.tables.Table;
import dev.ladle.tables.TableFormat;
import dev.ladle.tables.iceberg.IcebergTable;
import java.io.IOException;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The masks and exclusions of other tables, whose values a new table or column may have too. */
final class HiddenElsewhere {
  private static final String CLEAR = "(?is).*=\\s*clear\\s*";

  /** {@code column} is a name or a pattern. */
  private record Hidden(String table, String column) {}

  private final TableSet<SyncCommand> tables;
  private final Storage storage;
  private @Nullable Set<Hidden> all;

  HiddenElsewhere(TableSet<SyncCommand> tables, Storage storage) {
    this.tables = tables;
    this.storage = storage;
  }

  /** A table that has left the file or the source still counts, since it may have been renamed. */
  private synchronized Set<Hidden> all() throws IOException {
    if (all == null) {
      Set<Hidden> found = new LinkedHashSet<>();
      Set<String> warehouses = new HashSet<>();
      for (TableEntry entry : tables.all()) {
        found.addAll(hiddenBy(entry.label(), Settings.join(entry.levels())));
        WarehouseOptions warehouse = tables.commandOf(entry).table.warehouse();
        if (warehouse.directory().filter(warehouses::add).isPresent()) {
          for (Map.Entry<String, Table> copy : warehouse.stored(storage).entrySet()) {
            found.addAll(hiddenBy(entry.group().label(copy.getKey()), storedBy(copy.getValue())));
          }
        }
      }
      all = found;
    }
    return all;
  }

  private static Map<String, List<String>> storedBy(Table copy) throws IOException {
    if (copy.format() == TableFormat.ICEBERG && IcebergTable.awaitsFirstCommit(copy.location())) {
      return Map.of();
    }
    try {
      return Settings.asOptions(RememberedSettings.of(copy.state()).values());
    } catch (LadleException e) {
      throw new LadleException(
          e,
          "It cannot be told which columns %s hides, so no new table or column is copied. %s",
          copy,
          e.getMessage());
    }
  }

  private static List<Hidden> hiddenBy(String table, Map<String, List<String>> options) {
    return Settings.ADDITIVE.stream()
        .flatMap(option -> Settings.entries(options.getOrDefault(option, List.of())))
        .filter(entry -> !entry.matches(CLEAR))
        .map(entry -> new Hidden(table, Settings.columnOf(entry)))
        .toList();
  }

  /**
   * Fails if a column that is about to be copied in clear for the first time is hidden elsewhere,
   * and the table's options say nothing of it. Returns those others that look personal or secret.
   */
  List<String> admit(TableEntry entry, Map<String, List<String>> options, List<SourceColumn> clear)
      throws IOException {
    List<SourceColumn> unmasked = notNamedIn(options, "--mask", clear);
    Map<String, String> exposed = new LinkedHashMap<>();
    for (String column : Relation.names(notNamedIn(options, "--columns", unmasked))) {
      all().stream()
          .filter(other -> !other.table.equals(entry.label()) && Glob.matches(other.column, column))
          .findFirst()
          .ifPresent(other -> exposed.put(column, other.table));
    }
    if (!exposed.isEmpty()) {
      throw new LadleException(
          "The table is not copied, because it would newly show %s. Name %s in its --mask or"
              + " --exclude-columns, or leave the table out. If the values are harmless, say so"
              + " %s.",
          exposed.entrySet().stream()
              .map(column -> column.getKey() + ", which " + column.getValue() + " hides")
              .collect(joining(", and ")),
          exposed.size() == 1 ? "that" : "those",
          entry.place().isEmpty()
              ? "once, with --table "
                  + Settings.typed(entry.table())
                  + exposed.keySet().stream()
                      .map(column -> " --mask " + Settings.typed(column + "=clear"))
                      .collect(joining())
              : exposed.keySet().stream()
                  .map(column -> column + ": clear")
                  .collect(joining(", ", "in its own entry, with mask: {", "}")));
    }
    return PersonalColumns.among(unmasked);
  }

  private static List<SourceColumn> notNamedIn(
      Map<String, List<String>> options, String option, List<SourceColumn> columns) {
    List<String> names =
        Settings.entries(options.getOrDefault(option, List.of())).map(Settings::columnOf).toList();
    return columns.stream()
        .filter(column -> names.stream().noneMatch(name -> Glob.matches(name, column.name())))
        .toList();
  }

  static void warnOf(List<String> personal, Reporter reporter) {
    if (!personal.isEmpty()) {
      reporter.warning(
          Warning.PERSONAL_DATA,
          "These look personal or secret, and are copied in clear: %s. To keep them out, name them"
              + " in --mask or --exclude-columns.",
          String.join(", ", personal));
    }
  }
}
