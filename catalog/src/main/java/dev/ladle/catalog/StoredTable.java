package dev.ladle.catalog;

import static java.util.Objects.requireNonNullElse;

import dev.ladle.common.format.FileFormat;
import dev.ladle.common.manifest.Manifest;
import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.storage.Location;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Published data, seen as a Hive table.
 *
 * @param partitionColumn null if {@code directory} itself holds the data
 */
public record StoredTable(Location directory, @Nullable String partitionColumn) {
  private static final Pattern PARTITION = Pattern.compile("([A-Za-z]\\w*)=.+");

  /**
   * Returns the table that a directory of data is, or is a partition of if it is named like one.
   */
  public static StoredTable holding(Location data) {
    Matcher name = PARTITION.matcher(data.name());
    return name.matches()
        ? new StoredTable(data.parent(), name.group(1))
        : new StoredTable(data, null);
  }

  public TableName name(String database, @Nullable String table) {
    return new TableName(database, requireNonNullElse(table, directory.name()));
  }

  /** Returns the value in a partition's name, or null if this table has no partitions. */
  @Nullable String valueOf(Location partition) {
    return partitionColumn == null ? null : PartitionValues.valueOf(partition.name());
  }

  /** Returns the external table that shows files like these. */
  TableDefinition wanted(TableName name, FileFormat format, Schema schema) {
    return new TableDefinition(
        name,
        "",
        ColumnDefinitions.of(schema),
        format,
        directory,
        partitionColumn,
        TableDefinition.Ownership.EXTERNAL,
        TableDefinition.Growth.FOLLOW_SOURCE);
  }

  static void warnOfInt64Times(Manifest manifest, Reporter reporter) {
    Set<ColumnType.Kind> int64 = Set.of(ColumnType.Kind.TIMESTAMP, ColumnType.Kind.TIMESTAMP_UTC);
    if (manifest.format().storesTypes()
        && manifest.columns().stream().anyMatch(column -> int64.contains(column.type().kind()))) {
      reporter.warning(
          "These files hold INT64 timestamps, which Hive 4 and Spark read but Hive 2 and 3 do not."
              + " For those, load the table with ladle sync --timestamps int96, or ladle import"
              + " --timestamps int96.");
    }
  }
}
