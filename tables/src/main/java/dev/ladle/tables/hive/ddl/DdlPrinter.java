package dev.ladle.tables.hive.ddl;

import static java.util.stream.Collectors.joining;

import dev.ladle.common.storage.Location;
import dev.ladle.formats.TextLayout;
import dev.ladle.tables.Partition;
import dev.ladle.tables.hive.Catalog;
import dev.ladle.tables.hive.HiveColumn;
import dev.ladle.tables.hive.HivePartition;
import dev.ladle.tables.hive.HiveTable;
import dev.ladle.tables.hive.HiveText;
import dev.ladle.tables.hive.TableDefinition;
import dev.ladle.tables.hive.TableName;
import dev.ladle.tables.hive.TablePlanner;
import dev.ladle.tables.hive.WritePlan;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * A catalog that starts empty and writes down Hive statements, for sites that allow only Beeline.
 */
public final class DdlPrinter implements Catalog {
  // Hive's shells split at ";" and substitute "${...}" even inside a literal.
  private static final Pattern NEEDS_OCTAL = Pattern.compile("[\\p{Cntrl};$]");

  private final List<String> statements = new ArrayList<>();
  private final Map<TableName, HiveTable> tables = new HashMap<>();
  private final Map<TableName, Map<List<String>, String>> locations = new HashMap<>();

  /** Returns the statements so far. They are safe to repeat, and have no semicolons. */
  public List<String> statements() {
    return List.copyOf(statements);
  }

  @Override
  public Optional<HiveTable> find(TableName name) {
    return Optional.ofNullable(tables.get(name));
  }

  @Override
  public Function<TableDefinition, WritePlan> planner(TableName name) {
    HiveTable table = tables.get(name);
    return wanted ->
        table == null
            ? WritePlan.forNewTable(wanted)
            : TablePlanner.forExisting(table, wanted, TableDefinition.Growth.FIXED);
  }

  @Override
  public WritePlan prepare(TableDefinition wanted) {
    WritePlan plan = plan(wanted);
    if (tables.putIfAbsent(wanted.name(), plan.table()) == null) {
      // Few users may create a database, and the default one always exists.
      if (!wanted.name().database().equals("default")) {
        statements.add("CREATE DATABASE IF NOT EXISTS " + quoted(wanted.name().database()));
      }
      statements.add(createTable(plan.table()));
    }
    return plan;
  }

  @Override
  public Optional<TableName> owner(Location directory) {
    return tables.values().stream()
        .filter(table -> table.location() != null && HiveTable.overlap(table.location(), directory))
        .map(HiveTable::name)
        .findFirst();
  }

  @Override
  public void drop(TableName name) {
    tables.remove(name);
    locations.remove(name);
    statements.add("DROP TABLE IF EXISTS " + quoted(name));
  }

  private Map<List<String>, String> locationsOf(TableName name) {
    return locations.computeIfAbsent(name, unused -> new LinkedHashMap<>());
  }

  @Override
  public List<List<String>> partitions(TableName name) {
    return List.copyOf(locationsOf(name).keySet());
  }

  @Override
  public Optional<HivePartition> partition(TableName name, List<String> values) {
    return Optional.ofNullable(locationsOf(name).get(values))
        .flatMap(
            location ->
                find(name)
                    .map(table -> new HivePartition(location, table.format(), table.columns())));
  }

  @Override
  public boolean register(TableName name, List<String> values, Partition data) {
    HiveTable table = find(name).orElseThrow();
    table.checkPartitionValues(values);
    table.checkReads(data);
    String location = HiveTable.address(data.location());
    String before = locationsOf(name).put(values, location);
    if (before == null) {
      alter(
          name,
          "ADD IF NOT EXISTS " + partitionClause(name, values) + " LOCATION " + literal(location));
    } else if (!before.equals(location)) {
      alter(name, partitionClause(name, values) + " SET LOCATION " + literal(location));
    }
    return !location.equals(before);
  }

  @Override
  public void registerWhole(TableName name, Partition data) {
    HiveTable table = find(name).orElseThrow();
    table.checkHoldsWhole(data);
    String location = HiveTable.address(data.location());
    if (!location.equals(table.location())) {
      alter(name, "SET LOCATION " + literal(location));
    }
  }

  @Override
  public void dropPartition(TableName name, List<String> values) {
    locationsOf(name).remove(values);
    alter(name, "DROP IF EXISTS " + partitionClause(name, values));
  }

  private void alter(TableName name, String change) {
    statements.add("ALTER TABLE " + quoted(name) + " " + change);
  }

  private String partitionClause(TableName name, List<String> values) {
    List<String> columns = find(name).orElseThrow().partitionNames();
    return IntStream.range(0, columns.size())
        .mapToObj(i -> quoted(columns.get(i)) + "=" + literal(values.get(i)))
        .collect(joining(", ", "PARTITION (", ")"));
  }

  private static String createTable(HiveTable table) {
    StringJoiner sql = new StringJoiner("\n");
    sql.add(
        "CREATE "
            + (table.ownership() == TableDefinition.Ownership.EXTERNAL ? "EXTERNAL " : "")
            + "TABLE IF NOT EXISTS "
            + quoted(table.name())
            + " (");
    sql.add(
        table.columns().stream().map(DdlPrinter::definition).collect(joining(",\n  ", "  ", ")")));
    if (!table.comment().isEmpty()) {
      sql.add("COMMENT " + literal(table.comment()));
    }
    if (!table.partitionColumns().isEmpty()) {
      sql.add(
          table.partitionColumns().stream()
              .map(DdlPrinter::definition)
              .collect(joining(", ", "PARTITIONED BY (", ")")));
    }
    TextLayout text = table.format().textLayout();
    if (text != null) {
      sql.add("ROW FORMAT SERDE " + literal(table.format().hiveStorage().serde()));
      sql.add("WITH SERDEPROPERTIES " + properties(HiveText.properties(text)));
    }
    sql.add("STORED AS " + table.format().hiveStorage().storedAs());
    if (table.location() != null) {
      sql.add("LOCATION " + literal(table.location()));
    }
    if (!table.properties().isEmpty()) {
      sql.add("TBLPROPERTIES " + properties(table.properties()));
    }
    return sql.toString();
  }

  private static String properties(Map<String, String> properties) {
    return properties.entrySet().stream()
        .map(property -> literal(property.getKey()) + "=" + literal(property.getValue()))
        .collect(joining(", ", "(", ")"));
  }

  private static String definition(HiveColumn column) {
    return quoted(column.name())
        + " "
        + column.type()
        + (column.comment().isEmpty() ? "" : " COMMENT " + literal(column.comment()));
  }

  private static String quoted(TableName name) {
    return quoted(name.database()) + "." + quoted(name.table());
  }

  private static String quoted(String name) {
    return "`" + name.replace("`", "``") + "`";
  }

  private static String literal(String text) {
    String escaped = text.replace("\\", "\\\\").replace("'", "\\'");
    return "'"
        + NEEDS_OCTAL
            .matcher(escaped)
            .replaceAll(
                special -> String.format(Locale.ROOT, "\\\\%03o", (int) special.group().charAt(0)))
        + "'";
  }
}
