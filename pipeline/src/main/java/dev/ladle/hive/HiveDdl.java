package dev.ladle.hive;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.ladle.partition.Published;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** The statements that do what {@link HiveCatalog} does, for sites that allow only Beeline. */
public final class HiveDdl {
  // Hive's shells split at ";" and substitute "${...}" even inside a literal.
  private static final Pattern NEEDS_OCTAL = Pattern.compile("[\\p{Cntrl};$]");

  private HiveDdl() {}

  /** Statements that are safe to repeat, each without its semicolon. Partitions are by value. */
  public static List<String> statements(HiveTable table, Map<String, Published> partitions) {
    List<String> statements = new ArrayList<>();
    // Few users may create a database, and this one always exists.
    if (!table.name().database().equals("default")) {
      statements.add("CREATE DATABASE IF NOT EXISTS " + quoted(table.name().database()));
    }
    statements.add(createTable(table));
    new TreeMap<>(partitions)
        .forEach((value, data) -> statements.add(addPartition(table, value, data)));
    return statements;
  }

  private static String createTable(HiveTable table) {
    StringJoiner sql = new StringJoiner("\n");
    sql.add(
        "CREATE "
            + (table.ownership() == WantedTable.Ownership.EXTERNAL ? "EXTERNAL " : "")
            + "TABLE IF NOT EXISTS "
            + quoted(table.name())
            + " (");
    sql.add(table.columns().stream().map(HiveDdl::definition).collect(joining(",\n  ", "  ", ")")));
    if (!table.comment().isEmpty()) {
      sql.add("COMMENT " + literal(table.comment()));
    }
    if (table.partitionColumn() != null) {
      sql.add("PARTITIONED BY (" + definition(table.partitionColumn()) + ")");
    }
    if (table.text() == null) {
      sql.add("STORED AS PARQUET");
    } else {
      sql.add("ROW FORMAT SERDE " + literal(HiveText.SERDE));
      sql.add(
          HiveText.properties(table.text()).entrySet().stream()
              .map(property -> literal(property.getKey()) + "=" + literal(property.getValue()))
              .collect(joining(", ", "WITH SERDEPROPERTIES (", ")")));
      sql.add("STORED AS TEXTFILE");
    }
    if (table.location() != null) {
      sql.add("LOCATION " + literal(table.location()));
    }
    return sql.toString();
  }

  private static String addPartition(HiveTable table, String value, Published data) {
    table.checkPartitionValue(value);
    table.checkReads(data);
    return "ALTER TABLE "
        + quoted(table.name())
        + " ADD IF NOT EXISTS PARTITION ("
        + quoted(requireNonNull(table.partitionColumn()).name())
        + "="
        + literal(value)
        + ") LOCATION "
        + literal(HiveTable.address(data.location()));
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
