package dev.ladle.cli.options;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import dev.ladle.cli.command.CommandContext;
import dev.ladle.cli.command.Values;
import dev.ladle.common.run.Problem;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Storage;
import dev.ladle.pipeline.hive.HiveNames;
import dev.ladle.tables.Table;
import dev.ladle.tables.TableFormat;
import dev.ladle.tables.directory.DirectoryTable;
import dev.ladle.tables.hive.TableName;
import dev.ladle.tables.iceberg.IcebergCatalog;
import dev.ladle.tables.manifest.SyncMode;
import java.io.IOException;
import java.util.Map;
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
      description =
          "The source table, alone or as DATABASE.TABLE or SCHEMA.TABLE. Without it, sync, verify"
              + " and status take every table.")
  private @Nullable String table;

  @Option(
      names = "--warehouse-dir",
      paramLabel = "DIR",
      description = "Holds ods_TABLE (increments) and dwd_TABLE (snapshots).")
  private @Nullable String warehouse;

  @Option(names = "--snapshot-dir", paramLabel = "DIR", description = "In place of dwd_TABLE.")
  private @Nullable String snapshotDirectory;

  @Option(names = "--increment-dir", paramLabel = "DIR", description = "In place of ods_TABLE.")
  private @Nullable String incrementDirectory;

  @Option(
      names = "--mode",
      paramLabel = "MODE",
      description =
          "merge changes onto a snapshot (the default with a key), append each day's rows, or"
              + " replace the whole copy.")
  private @Nullable SyncMode mode;

  @Mixin private HiveNameOptions hive = new HiveNameOptions();
  @Mixin private IcebergOptions iceberg = new IcebergOptions();

  public WarehouseOptions forTable(String name) {
    WarehouseOptions other = new WarehouseOptions();
    other.table = name;
    other.warehouse = warehouse;
    other.snapshotDirectory = snapshotDirectory;
    other.incrementDirectory = incrementDirectory;
    other.mode = mode;
    other.hive = hive;
    other.iceberg = iceberg;
    return other;
  }

  /** True if the options give a place to each of a database's tables, and name none of them. */
  public boolean suitsEveryTable() {
    return table == null
        && snapshotDirectory == null
        && incrementDirectory == null
        && hive.literalName().isEmpty()
        && (warehouse != null || hive.namesTables());
  }

  /** Returns the warehouse's copies, by their tables' names. */
  public Map<String, Table> stored(Storage storage) throws IOException {
    return warehouse == null
        ? Map.of()
        : DirectoryTable.findSnapshots(storage.resolve(warehouse), CatalogAccess.opener(storage));
  }

  public Optional<String> directory() {
    return Optional.ofNullable(warehouse);
  }

  public SyncMode mode() {
    return requireNonNullElse(mode, SyncMode.MERGE);
  }

  /**
   * In the append mode the one table is that of increments, and in the replace mode there is none
   * of those.
   */
  public HiveNames hiveNames(String name, Supplier<Optional<String>> source) {
    HiveNames names = hive.names(name, source);
    return switch (mode()) {
      case MERGE -> names;
      case APPEND -> new HiveNames(names.increments(), null, null);
      case REPLACE -> new HiveNames(names.snapshots(), null, names.latest());
    };
  }

  public @Nullable TableFormat tableFormat() {
    return iceberg.format();
  }

  /** Returns null unless the copy is in a REST catalog or in Glue. */
  public @Nullable IcebergCatalog icebergCatalog(
      Supplier<Optional<String>> source, Storage storage) {
    IcebergCatalog catalog = iceberg.catalog(this::table, mode(), source, storage);
    if (catalog != null
        && warehouse == null
        && (mode() == SyncMode.APPEND ? incrementDirectory : snapshotDirectory) == null) {
      throw missing(mode() == SyncMode.APPEND ? "--increment-dir" : "--snapshot-dir");
    }
    return catalog;
  }

  public HiveNameOptions hive() {
    return hive;
  }

  public boolean isGiven() {
    return table != null
        || warehouse != null
        || snapshotDirectory != null
        || incrementDirectory != null
        || hive.namesTables();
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
      throw new UsageException("--table is missing.").as(Problem.NO_TABLE_NAMED);
    }
    return Values.table(table);
  }

  /** Returns the directory that holds the table's rows, or null if none is named. */
  public @Nullable Location snapshots(Storage storage) {
    return mode() == SyncMode.APPEND
        ? ods(storage)
        : snapshotDirectory != null
            ? storage.resolve(snapshotDirectory)
            : warehouse == null
                ? null
                : DirectoryTable.snapshots(storage.resolve(warehouse), table());
  }

  /** Returns null if none is named, or the mode keeps none beside the rows. */
  public @Nullable Location increments(Storage storage) {
    return mode() == SyncMode.MERGE ? ods(storage) : null;
  }

  private @Nullable Location ods(Storage storage) {
    return incrementDirectory != null
        ? storage.resolve(incrementDirectory)
        : warehouse == null ? null : DirectoryTable.increments(storage.resolve(warehouse), table());
  }

  /** {@code source} gives the database that the URL names. */
  public CopyFinder finder(
      CommandContext context, Storage storage, Supplier<Optional<String>> source) {
    String name = table != null ? table() : hive.literalName().orElse(null);
    Location directory =
        table == null && name != null && snapshotDirectory == null ? null : snapshots(storage);
    TableName registered =
        hive.isGiven() && (name != null || directory == null)
            ? hiveNames(requireNonNullElseGet(name, this::table), source).snapshots()
            : null;
    if (directory == null && registered == null) {
      throw missing("--snapshot-dir or --hive-snapshot-table");
    }
    return new CopyFinder(
        requireNonNullElseGet(name, () -> requireNonNull(directory).name()),
        directory,
        mode == null && table != null && snapshotDirectory == null ? ods(storage) : null,
        registered == null
            ? null
            : new CopyFinder.Hive(
                registered,
                hive.namesTables(),
                () -> MetastoreOptions.connect(hive.metastore().site(context), storage),
                storage),
        icebergCatalog(source, storage),
        tableFormat(),
        CatalogAccess.opener(storage));
  }

  public static UsageException missing(String alternative) {
    return new UsageException(
        "--warehouse-dir is missing. Say where the copy lies, or give " + alternative + ".");
  }
}
