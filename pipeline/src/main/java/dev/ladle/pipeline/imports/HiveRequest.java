package dev.ladle.pipeline.imports;

import dev.ladle.catalog.TableName;
import dev.ladle.common.storage.Location;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The Hive table that an import fills.
 *
 * @param types Hive's types for some columns of a new table, by name
 * @param externalDirectory where a new table lies; null for a managed one
 * @param cleared a directory whose rows the user wants gone, which can be the table's own
 * @param mustBeNew whether an existing table is an error
 */
public record HiveRequest(
    TableName name,
    @Nullable String partitionColumn,
    @Nullable String partitionValue,
    Map<String, String> types,
    @Nullable Location externalDirectory,
    @Nullable Location cleared,
    boolean mustBeNew) {
  public HiveRequest withoutPartitionValue() {
    return new HiveRequest(
        name, partitionColumn, null, types, externalDirectory, cleared, mustBeNew);
  }
}
