package dev.ladle.pipeline.hive;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Storage;
import dev.ladle.tables.PeriodLayout;
import dev.ladle.tables.PeriodPartition;
import dev.ladle.tables.Table;
import dev.ladle.tables.TableState;
import dev.ladle.tables.directory.DirectoryTable;
import dev.ladle.tables.hive.Catalog;
import dev.ladle.tables.hive.HiveTable;
import dev.ladle.tables.hive.Registrar;
import dev.ladle.tables.hive.TableName;
import dev.ladle.tables.iceberg.IcebergTable;
import java.io.IOException;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Finds where the partitions of Hive tables are stored.
 *
 * @param tables opens the stored table at a location
 */
public record HiveLocator(
    Catalog catalog, Storage storage, Table.Opener tables, Reporter reporter) {
  /** Returns the table as an Iceberg table. One that exists keeps its location. */
  public Table iceberg(TableName name, @Nullable Location asked) {
    Location location =
        catalog
            .icebergLocation(name)
            .map(storage::resolve)
            .orElseGet(() -> asked != null ? asked : defaultLocation(name));
    noteLocation(name, location, asked);
    return new IcebergTable(location, catalog.iceberg(name));
  }

  private Location defaultLocation(TableName name) {
    return storage.resolve(
        catalog
            .defaultLocation(name)
            .orElseThrow(
                () ->
                    name.refusal(
                        "its database does not exist, so nothing says where it should lie",
                        "Create the database, or give --warehouse-dir")));
  }

  private void noteLocation(TableName name, Location location, @Nullable Location asked) {
    if (asked != null && !location.toString().equals(asked.toString())) {
      reporter.notice(
          "Writing to %s, where the Hive table %s lies, instead of %s.", location, name, asked);
    }
  }

  /** Fails if the table does not exist. */
  public Table existing(TableName name) throws IOException {
    if (catalog.icebergLocation(name).isPresent()) {
      return iceberg(name, null);
    }
    return open(catalog.find(name).orElseThrow(() -> HiveFiles.absent(name)));
  }

  /** A table that exists keeps its location, whatever {@code asked} says. */
  public Table forWriting(TableName name, @Nullable Location asked) throws IOException {
    HiveTable existing = catalog.find(name).orElse(null);
    if (existing != null) {
      Table stored = open(existing);
      noteLocation(name, stored.location(), asked);
      return stored;
    }
    Location location = asked != null ? asked : defaultLocation(name);
    new Registrar(catalog, reporter).checkUnowned(name, location);
    return tables.open(location);
  }

  /** The newest partition that Hive knows can lie outside the table's directory. */
  private Table open(HiveTable table) throws IOException {
    Table stored = tables.open(storage.resolve(requireNonNull(table.location())));
    TableState state = stored.state();
    PeriodPartition own = state.latest();
    boolean ownIsLadles = state.manifest() != null;
    NavigableMap<SyncPeriod, PeriodPartition> registered = registeredDays(table, stored);
    if (own != null
        && !ownIsLadles
        && !registered.isEmpty()
        && own.period().isAfter(registered.lastKey())) {
      throw new LadleException(
          "%s is newer than every partition of %s, but is none of them, as after DROP PARTITION or"
              + " a failed job. Register it with ALTER TABLE ... ADD PARTITION, or move it away.",
          own.location(), table.name());
    }
    for (PeriodPartition day :
        (own == null ? registered : registered.tailMap(own.period(), !ownIsLadles))
            .descendingMap()
            .values()) {
      Location location =
          storage.resolve(catalog.partition(table.name(), day.values()).orElseThrow().location());
      PeriodPartition found = new PeriodPartition(day.period(), day.layout(), location);
      if (stored.isFinished(found)) {
        if (stored instanceof DirectoryTable directories) {
          return directories.including(found);
        }
        throw new LadleException(
            "The Hive table %s has partitions, and its directory %s holds an Iceberg table. Name"
                + " another table.",
            table.name(), stored);
      }
    }
    return stored;
  }

  private NavigableMap<SyncPeriod, PeriodPartition> registeredDays(HiveTable table, Table stored) {
    NavigableMap<SyncPeriod, PeriodPartition> days = new TreeMap<>();
    for (List<String> values :
        table.partitionColumns().isEmpty()
            ? List.<List<String>>of()
            : catalog.partitions(table.name())) {
      PeriodLayout.parse(table.partitionNames(), values, stored.location())
          .ifPresent(day -> days.put(day.period(), day));
    }
    return days;
  }
}
