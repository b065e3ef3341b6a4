package dev.ladle.tables.hive;

import static java.util.Objects.requireNonNullElse;

import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Warning;
import dev.ladle.common.storage.Location;
import dev.ladle.formats.FileFormat;
import dev.ladle.tables.PeriodLayout;
import dev.ladle.tables.manifest.Manifest;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Published data, seen as a Hive table.
 *
 * @param partitionColumns empty if {@code directory} itself holds the data
 */
public record StoredTable(Location directory, List<String> partitionColumns) {
  private static final Pattern PARTITION = Pattern.compile("([A-Za-z]\\w*)=.+");

  /**
   * Returns the table that a directory of data is, or is a partition of if it is named like one.
   */
  public static StoredTable holding(Location data) {
    Matcher name = PARTITION.matcher(data.name());
    if (!name.matches()) {
      return new StoredTable(data, List.of());
    }
    Matcher day = PARTITION.matcher(data.parent().name());
    return PeriodLayout.isHour(data.name()) && day.matches()
        ? new StoredTable(data.parent().parent(), List.of(day.group(1), name.group(1)))
        : new StoredTable(data.parent(), List.of(name.group(1)));
  }

  public TableName name(String database, @Nullable String table) {
    return new TableName(database, requireNonNullElse(table, directory.name()));
  }

  /** Returns the values in a partition's path. */
  List<String> valuesOf(Location partition) {
    Deque<String> values = new ArrayDeque<>();
    for (Location level = partition;
        values.size() < partitionColumns.size();
        level = level.parent()) {
      values.push(PartitionValues.valueOf(level.name()));
    }
    return List.copyOf(values);
  }

  /** Returns the external table that shows files like these. */
  TableDefinition wanted(TableName name, FileFormat format, Schema schema) {
    return new TableDefinition(
        name,
        "",
        ColumnDefinitions.of(schema),
        format,
        directory,
        partitionColumns,
        TableDefinition.Ownership.EXTERNAL,
        TableDefinition.Growth.FOLLOW_SOURCE,
        Map.of());
  }

  static void warnOfInt64Times(Manifest manifest, Reporter reporter) {
    Set<ColumnType.Kind> int64 = Set.of(ColumnType.Kind.TIMESTAMP, ColumnType.Kind.TIMESTAMP_UTC);
    if (manifest.format().holdsInstants()
        && manifest.columns().stream().anyMatch(column -> int64.contains(column.type().kind()))) {
      reporter.warning(
          Warning.INT64_TIMESTAMPS,
          "These files hold INT64 timestamps, which Hive 4 and Spark read but Hive 2 and 3 do not."
              + " For those, load the table with ladle sync --timestamps int96, or ladle import"
              + " --timestamps int96.");
    }
  }
}
