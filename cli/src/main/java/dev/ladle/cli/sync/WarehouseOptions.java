package dev.ladle.cli.sync;

import dev.ladle.cli.command.Values;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Storage;
import dev.ladle.common.table.Table;
import dev.ladle.common.table.directory.DirectoryTable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Which table, and where its copy lies. */
public final class WarehouseOptions {
  @Option(
      names = "--table",
      paramLabel = "NAME",
      description = "The table in MySQL, or DATABASE.TABLE.")
  private @Nullable String table;

  @Option(
      names = "--warehouse-dir",
      paramLabel = "DIR",
      description = "Holds ods_TABLE (increments) and dwd_TABLE (snapshots).")
  private @Nullable String warehouse;

  @Option(names = "--snapshot-dir", paramLabel = "DIR", description = "In place of dwd_TABLE.")
  private @Nullable String snapshotDirectory;

  public boolean isGiven() {
    return table != null || warehouse != null || snapshotDirectory != null;
  }

  /** Returns one table's snapshots if those are named, or else the warehouse. */
  public Location narrowest(Storage storage) {
    return snapshotDirectory != null
        ? storage.resolve(snapshotDirectory)
        : warehouse(storage, "--config");
  }

  public boolean namesTable() {
    return table != null;
  }

  public String table() {
    if (table == null || table.isEmpty()) {
      throw new UsageException(
          "--table is missing. Name the table, or give several with --config.");
    }
    return Values.table(table);
  }

  public Table snapshots(Storage storage) {
    return snapshotDirectory != null
        ? new DirectoryTable(storage.resolve(snapshotDirectory))
        : DirectoryTable.snapshots(warehouse(storage, "--snapshot-dir"), table());
  }

  public Location warehouse(Storage storage, String alternative) {
    if (warehouse == null) {
      throw new UsageException(
          "--warehouse-dir is missing. Say where the copy lies, or give " + alternative + ".");
    }
    return storage.resolve(warehouse);
  }
}
