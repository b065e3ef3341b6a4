package dev.ladle.hive;

import dev.ladle.partition.FileFormat;
import dev.ladle.rows.Projection;
import dev.ladle.rows.Schema;

/**
 * How to write files so that a table reads them correctly.
 *
 * @param table the table as it is once created or altered
 * @param schema the table's columns in the table's order. Each has the source's type, or one that
 *     {@link Projection} widens it to, or STRING where the table wants the value's text, or in text
 *     files TIMESTAMP for an instant. The last two must be read from the source that way
 */
public record WritePlan(HiveTable table, FileFormat format, Schema schema) {
  /** The plan for a table that does not exist yet. It needs no metastore. */
  public static WritePlan forNewTable(WantedTable wanted) {
    return TablePlanner.forNew(wanted);
  }
}
