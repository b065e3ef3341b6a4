package dev.ladle.tables.hive;

import dev.ladle.common.storage.Location;
import dev.ladle.formats.FileFormat;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The table to create if Hive has none of this name. If it has one, that table's location, format
 * and types hold instead.
 *
 * @param location null leaves the choice to the metastore
 */
public record TableDefinition(
    TableName name,
    String comment,
    ColumnDefinitions columns,
    FileFormat format,
    @Nullable Location location,
    List<String> partitionColumns,
    Ownership ownership,
    Growth growth,
    Map<String, String> properties) {
  /** Whether DROP TABLE leaves the files, or deletes them. */
  public enum Ownership {
    EXTERNAL,
    MANAGED
  }

  /** What happens when an existing table's columns are not the wanted ones. */
  public enum Growth {
    /** The table is refused if it lacks one. */
    FIXED,
    /**
     * New columns are appended, types widen, and columns that the source lost are NULL. A table
     * made by someone else must first match once, so that a wrong table is never reshaped.
     */
    FOLLOW_SOURCE
  }
}
