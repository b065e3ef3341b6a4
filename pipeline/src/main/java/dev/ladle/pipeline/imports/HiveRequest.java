package dev.ladle.pipeline.imports;

import dev.ladle.common.storage.Location;
import dev.ladle.tables.hive.StorageStanza;
import dev.ladle.tables.hive.TableName;
import java.time.LocalDate;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The Hive table that an import fills.
 *
 * @param partition the values of partition columns, in order; null where none was given
 * @param types Hive's types for some columns of a new table, by name
 * @param externalDirectory where a new table lies; null for a managed one
 * @param cleared a directory whose rows the user wants gone, which can be the table's own
 * @param stanza set for HCatalog, which matches columns by name
 * @param day the day that is read, unless its rows are merged or appended on purpose
 */
public record HiveRequest(
    TableName name,
    Map<String, @Nullable String> partition,
    Map<String, String> types,
    @Nullable Location externalDirectory,
    @Nullable Location cleared,
    Creation creation,
    @Nullable StorageStanza stanza,
    @Nullable LocalDate day) {
  /** When the table is created. */
  public enum Creation {
    IF_ABSENT,
    MUST_BE_NEW,
    NEVER,
    DROP_FIRST
  }

  boolean isHCatalog() {
    return stanza != null;
  }

  public HiveRequest withoutPartitionValue() {
    Map<String, @Nullable String> columns = new LinkedHashMap<>();
    partition.keySet().forEach(column -> columns.put(column, null));
    return new HiveRequest(name, columns, types, externalDirectory, cleared, creation, stanza, day);
  }
}
