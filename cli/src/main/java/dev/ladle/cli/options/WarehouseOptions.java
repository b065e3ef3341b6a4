package dev.ladle.cli.options;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import dev.ladle.catalog.TableName;
import dev.ladle.cli.command.CommandContext;
import dev.ladle.cli.command.Values;
import dev.ladle.common.run.Remedy;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Storage;
import dev.ladle.common.table.directory.DirectoryTable;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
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

  @Mixin private HiveNameOptions hive = new HiveNameOptions();

  public HiveNameOptions hive() {
    return hive;
  }

  public boolean isGiven() {
    return table != null || warehouse != null || snapshotDirectory != null || hive.namesTables();
  }

  public boolean namesDirectory() {
    return warehouse != null || snapshotDirectory != null;
  }

  /** True if the options mean one table, and not a whole warehouse. */
  public boolean namesOneCopy() {
    return table != null || hive.namesTables();
  }

  /** Returns one table's snapshots if those are named, or else the warehouse. */
  public Location narrowest(Storage storage) {
    if (snapshotDirectory == null && warehouse == null) {
      throw missing("--config");
    }
    return storage.resolve(
        snapshotDirectory != null ? snapshotDirectory : requireNonNull(warehouse));
  }

  public boolean namesTable() {
    return table != null;
  }

  public String table() {
    if (table == null || table.isEmpty()) {
      throw new UsageException(
          "--table is missing. Name the table"
              + Remedy.firstOffered(", or give several with --config")
              + ".");
    }
    return Values.table(table);
  }

  /** Returns null if no directory is named. */
  public @Nullable Location snapshots(Storage storage) {
    return snapshotDirectory != null
        ? storage.resolve(snapshotDirectory)
        : warehouse == null ? null : DirectoryTable.snapshots(storage.resolve(warehouse), table());
  }

  /** Returns null if no warehouse is named. */
  public @Nullable Location increments(Storage storage) {
    return warehouse == null
        ? null
        : DirectoryTable.increments(storage.resolve(warehouse), table());
  }

  /** {@code source} gives the database that the URL names. */
  public CopyFinder finder(
      CommandContext context, Storage storage, Supplier<Optional<String>> source) {
    String name = table != null ? table() : hive.literalName().orElse(null);
    Location directory =
        table == null && name != null && snapshotDirectory == null ? null : snapshots(storage);
    TableName registered =
        hive.isGiven() && (name != null || directory == null)
            ? hive.names(requireNonNullElseGet(name, this::table), source).snapshots()
            : null;
    if (directory == null && registered == null) {
      throw missing("--snapshot-dir or --hive-snapshot-table");
    }
    return new CopyFinder(
        requireNonNullElseGet(name, () -> requireNonNull(directory).name()),
        directory,
        registered == null
            ? null
            : new CopyFinder.Hive(
                registered,
                hive.namesTables(),
                () -> MetastoreOptions.connect(hive.metastore().site(context), storage),
                storage));
  }

  public static UsageException missing(String alternative) {
    return new UsageException(
        "--warehouse-dir is missing. Say where the copy lies, or give " + alternative + ".");
  }
}
