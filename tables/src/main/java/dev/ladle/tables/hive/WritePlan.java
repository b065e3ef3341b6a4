package dev.ladle.tables.hive;

import dev.ladle.common.rows.Schema;
import dev.ladle.formats.FileFormat;

/**
 * How to write files so that a table reads them correctly.
 *
 * @param table the table as it is once created or altered
 * @param schema the table's columns in the table's order. Each has the source's type, or one that
 *     the values must be converted to as they are read
 */
public record WritePlan(HiveTable table, FileFormat format, Schema schema) {
  /** Returns the plan for a table that does not exist yet. It needs no metastore. */
  public static WritePlan forNewTable(TableDefinition wanted) {
    return TablePlanner.forNew(wanted);
  }
}
