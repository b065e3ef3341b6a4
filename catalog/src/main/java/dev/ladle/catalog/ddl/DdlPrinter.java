package dev.ladle.catalog.ddl;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.ladle.catalog.Catalog;
import dev.ladle.catalog.HiveColumn;
import dev.ladle.catalog.HiveTable;
import dev.ladle.catalog.HiveText;
import dev.ladle.catalog.TableDefinition;
import dev.ladle.catalog.TableName;
import dev.ladle.catalog.TablePlanner;
import dev.ladle.catalog.WritePlan;
import dev.ladle.common.format.TextLayout;
import dev.ladle.common.table.Partition;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.regex.Pattern;

/**
 * A catalog that starts empty and writes down Hive statements, for sites that allow only Beeline.
 */
public final class DdlPrinter implements Catalog {
  // Hive's shells split at ";" and substitute "${...}" even inside a literal.
  private static final Pattern NEEDS_OCTAL = Pattern.compile("[\\p{Cntrl};$]");

  private final List<String> statements = new ArrayList<>();
  private final Map<TableName, HiveTable> tables = new HashMap<>();
  private final Map<String, String> locations = new HashMap<>();

  /** Returns the statements so far. They are safe to repeat, and have no semicolons. */
  public List<String> statements() {
    return List.copyOf(statements);
  }

  @Override
  public Optional<HiveTable> find(TableName name) {
    return Optional.ofNullable(tables.get(name));
  }

  @Override
  public WritePlan plan(TableDefinition wanted) {
    return find(wanted.name())
        .map(table -> TablePlanner.forExisting(table, wanted, TableDefinition.Growth.FIXED))
        .orElseGet(() -> WritePlan.forNewTable(wanted));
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
  public List<String> missingPartitions(TableName name, Collection<String> values) {
    return values.stream().filter(value -> partitionLocation(name, value).isEmpty()).toList();
  }

  @Override
  public Optional<String> partitionLocation(TableName name, String value) {
    return Optional.ofNullable(locations.get(name + "/" + value));
  }

  @Override
  public boolean register(TableName name, String value, Partition data) {
    HiveTable table = find(name).orElseThrow();
    table.checkPartitionValue(value);
    table.checkReads(data);
    String location = HiveTable.address(data.location());
    String before = locations.put(name + "/" + value, location);
    if (before == null) {
      alter(name, "ADD IF NOT EXISTS " + partition(name, value) + " LOCATION " + literal(location));
    } else if (!before.equals(location)) {
      alter(name, partition(name, value) + " SET LOCATION " + literal(location));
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
  public void dropPartition(TableName name, String value) {
    locations.remove(name + "/" + value);
    alter(name, "DROP IF EXISTS " + partition(name, value));
  }

  private void alter(TableName name, String change) {
    statements.add("ALTER TABLE " + quoted(name) + " " + change);
  }

  private String partition(TableName name, String value) {
    HiveColumn column = requireNonNull(find(name).orElseThrow().partitionColumn());
    return "PARTITION (" + quoted(column.name()) + "=" + literal(value) + ")";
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
    if (table.partitionColumn() != null) {
      sql.add("PARTITIONED BY (" + definition(table.partitionColumn()) + ")");
    }
    TextLayout text = table.format().textLayout();
    if (text != null) {
      sql.add("ROW FORMAT SERDE " + literal(table.format().hiveStorage().serde()));
      sql.add(
          HiveText.properties(text).entrySet().stream()
              .map(property -> literal(property.getKey()) + "=" + literal(property.getValue()))
              .collect(joining(", ", "WITH SERDEPROPERTIES (", ")")));
    }
    sql.add("STORED AS " + table.format().hiveStorage().storedAs());
    if (table.location() != null) {
      sql.add("LOCATION " + literal(table.location()));
    }
    return sql.toString();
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
