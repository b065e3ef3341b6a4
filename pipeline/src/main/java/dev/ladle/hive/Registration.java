package dev.ladle.hive;

import dev.ladle.partition.Published;
import dev.ladle.run.LadleException;
import dev.ladle.run.Reporter;
import dev.ladle.storage.Location;
import java.io.IOException;

/** Registers one directory that a command is about to write, as a partition or as a whole table. */
public final class Registration {
  /** Writes the directory. */
  public interface Publisher {
    Published publish() throws IOException;
  }

  private Registration() {}

  /**
   * What can be known beforehand, such as an ORC table or a metastore that is down, fails first.
   */
  public static Published around(
      Publisher publisher, Location target, TableName name, MetastoreSite site, Reporter reporter)
      throws IOException {
    StoredTable stored = StoredTable.holding(target);
    try (HiveCatalog catalog = HiveCatalog.connect(site)) {
      catalog.find(name).ifPresent(table -> checkPartitioning(table, stored, target));
      Published data = publisher.publish();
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
    WantedTable wanted = stored.wanted(name, data.manifest());
    // The files are written already, so a table that would misread them must not even be altered.
    catalog.plan(wanted).table().checkReads(data);
    catalog.prepare(wanted);
    if (stored.partitionColumn() == null) {
      catalog.registerWhole(name, data);
    } else {
      catalog.register(name, PartitionValues.valueOf(data.location().name()), data);
    }
  }
}
