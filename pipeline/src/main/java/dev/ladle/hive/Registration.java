package dev.ladle.hive;

import dev.ladle.partition.FileFormat;
import dev.ladle.partition.Published;
import dev.ladle.rows.Schema;
import dev.ladle.run.LadleException;
import dev.ladle.run.Reporter;
import dev.ladle.storage.Location;
import java.io.IOException;
import java.util.function.BiConsumer;

/** Registers one directory that a command is about to write, as a partition or as a whole table. */
public final class Registration {
  /** Writes the directory, having first shown {@code check} its format and columns. */
  public interface Publisher {
    Published publish(BiConsumer<FileFormat, Schema> check) throws IOException;
  }

  private Registration() {}

  /**
   * A table that would not show the rows, or a metastore that is down, fails before any are read.
   */
  public static Published around(
      Publisher publisher, Location target, TableName name, MetastoreSite site, Reporter reporter)
      throws IOException {
    StoredTable stored = StoredTable.holding(target);
    try (HiveCatalog catalog = HiveCatalog.connect(site)) {
      catalog.find(name).ifPresent(table -> checkPartitioning(table, stored, target));
      Published data =
          publisher.publish(
              (format, schema) ->
                  catalog
                      .plan(stored.wanted(name, format, schema))
                      .table()
                      .checkReads(target, format, schema));
      try {
        register(catalog, stored, name, data);
      } catch (LadleException e) {
        throw new LadleException(
            target + " is published, but not registered. " + e.getMessage(), e);
      }
      StoredTable.warnOfInt64Times(data.manifest(), reporter);
      reporter.notice("Registered " + target + " in the Hive table " + name + ".");
      return data;
    }
  }

  private static void checkPartitioning(HiveTable table, StoredTable stored, Location target) {
    HiveColumn column = table.partitionColumn();
    if (column == null
        ? stored.partitionColumn() != null
        : !column.name().equalsIgnoreCase(stored.partitionColumn())) {
      throw table
          .name()
          .refusal(
              column == null
                  ? "it has no partitions, but " + target + " is named like one"
                  : "it is partitioned by "
                      + column.name()
                      + ", but "
                      + target
                      + " is not named "
                      + column.name()
                      + "=VALUE",
              "Change --target-dir, or name another table");
    }
    if (column != null) {
      table.checkPartitionValue(PartitionValues.valueOf(target.name()));
    }
  }

  private static void register(
      HiveCatalog catalog, StoredTable stored, TableName name, Published data) {
    WantedTable wanted = stored.wanted(name, data.manifest().format(), data.manifest().schema());
    // The table may have changed since the check, and one that would misread must not be altered.
    catalog.plan(wanted).table().checkReads(data);
    catalog.prepare(wanted);
    if (stored.partitionColumn() == null) {
      catalog.registerWhole(name, data);
    } else {
      catalog.register(name, PartitionValues.valueOf(data.location().name()), data);
    }
  }
}
