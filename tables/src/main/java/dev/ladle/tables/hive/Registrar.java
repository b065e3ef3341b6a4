package dev.ladle.tables.hive;

import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Problem;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Warning;
import dev.ladle.common.storage.Location;
import dev.ladle.formats.FileFormat;
import dev.ladle.tables.Partition;
import dev.ladle.tables.PeriodLayout;
import dev.ladle.tables.PeriodPartition;
import dev.ladle.tables.Table;
import dev.ladle.tables.directory.Datasets;
import dev.ladle.tables.directory.IcebergDirectory;
import dev.ladle.tables.manifest.Provenance;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Registers stored data in a catalog. Every command does so through this class. */
public record Registrar(Catalog catalog, Reporter reporter) {
  /** Writes a directory, after it has shown {@code check} the format and the columns. */
  public interface Publisher {
    Partition publish(BiConsumer<FileFormat, Schema> check) throws IOException;
  }

  /** With no values, the data is the whole table. */
  public void register(TableName name, List<String> values, Partition data) {
    if (values.isEmpty()) {
      catalog.registerWhole(name, data);
    } else {
      catalog.register(name, values, data);
    }
  }

  /**
   * Points a period that is registered already at files that lie elsewhere for now, or are back in
   * place.
   */
  public void follow(TableName name, @Nullable TableName latest, Partition data) {
    Provenance.Day day = data.provenance().day();
    if (day == null || catalog.find(name).isEmpty()) {
      return;
    }
    List<String> values =
        new PeriodLayout(day.partitionColumn(), day.dtFormat(), null)
            .values(new SyncPeriod(day.date(), day.hour()));
    List<List<String>> registered = catalog.partitions(name);
    if (registered.contains(values)) {
      catalog.refresh(name, values, data);
      if (latest != null
          && registered.stream()
              .allMatch(
                  other -> String.join("/", other).compareTo(String.join("/", values)) <= 0)) {
        catalog.latestTables().ifPresent(tables -> tables.pointLatest(name, latest, data));
      }
    }
  }

  /** Registers the days that the catalog lacks, and the latest, which a run may have replaced. */
  public void registerDays(TableName name, Table table, SyncPeriod latest) throws IOException {
    Collection<PeriodPartition> days = table.periods().values();
    Set<List<String>> registered = Set.copyOf(catalog.partitions(name));
    for (PeriodPartition day : days) {
      boolean isLatest = day.period().equals(latest);
      Partition data =
          isLatest || !registered.contains(day.values()) ? table.read(day).orElse(null) : null;
      if (data != null
          && (isLatest || catalog.find(name).orElseThrow().readsOrWarns(data, reporter))) {
        register(name, day.values(), data);
      }
    }
  }

  /** Publishes one directory and registers it. A table that would misread it fails first. */
  public Partition around(Publisher publisher, Location target, TableName name) throws IOException {
    StoredTable stored = StoredTable.holding(target);
    catalog
        .find(name)
        .ifPresentOrElse(
            table -> checkPartitioning(table, stored, target),
            () -> checkUnowned(name, stored.directory()));
    Partition data =
        publisher.publish(
            (format, schema) ->
                catalog
                    .plan(stored.wanted(name, format, schema))
                    .table()
                    .checkReads(target, format, schema));
    try {
      prepare(stored, name, data);
      register(name, stored.valuesOf(target), data);
    } catch (LadleException e) {
      throw new LadleException(target + " is published, but not registered. " + e.getMessage(), e)
          .like(e);
    }
    StoredTable.warnOfInt64Times(data.manifest(), reporter);
    reporter.notice("Registered %s in the Hive table %s.", target, name);
    return data;
  }

  /**
   * Registers a table's directory, one partition, or plain data. The name defaults to the
   * directory's.
   */
  public void registerDirectory(Location directory, String database, @Nullable String table)
      throws IOException {
    List<Partition> found = partitionsIn(directory);
    Partition latest = found.get(found.size() - 1);
    StoredTable stored = StoredTable.holding(latest.location());
    HiveTable declared = prepare(stored, stored.name(database, table), latest);
    StoredTable.warnOfInt64Times(latest.manifest(), reporter);
    for (Partition partition : found) {
      if (!StoredTable.holding(partition.location()).equals(stored)) {
        throw new LadleException(
            "%s has both %s and %s, but a table has one partition column. Name one partition, or"
                + " move the others away.",
            directory, partition.location().name(), latest.location().name());
      }
      if (declared.readsOrWarns(partition, reporter)) {
        register(declared.name(), stored.valuesOf(partition.location()), partition);
      }
    }
  }

  private HiveTable prepare(StoredTable stored, TableName name, Partition data) {
    TableDefinition wanted =
        stored.wanted(name, data.manifest().format(), data.manifest().schema());
    // A table that would misread the files must not be altered.
    catalog.plan(wanted).table().checkReads(data);
    return catalog.prepare(wanted).table();
  }

  /** Fails if the new table would show, or overwrite, another table's files. */
  public void checkUnowned(TableName name, Location directory) {
    catalog
        .owner(directory)
        .ifPresent(
            owner -> {
              throw name.refusal(
                  "it does not exist, and its directory "
                      + directory
                      + " would overlap that of the table "
                      + owner,
                  Problem.HIVE_DIRECTORY_TAKEN);
            });
  }

  private static void checkPartitioning(HiveTable table, StoredTable stored, Location target) {
    List<String> columns = table.partitionNames();
    if (!String.join(",", columns).equalsIgnoreCase(String.join(",", stored.partitionColumns()))) {
      throw table
          .name()
          .refusal(
              columns.isEmpty()
                  ? "it has no partitions, but " + target + " is named like one"
                  : "it is partitioned by "
                      + String.join(", ", columns)
                      + ", but "
                      + target
                      + " is not named "
                      + String.join("=VALUE/", columns)
                      + "=VALUE",
              "Change --target-dir, or name another table");
    }
    if (!columns.isEmpty()) {
      table.checkPartitionValues(stored.valuesOf(target));
    }
  }

  /** Returns at least one partition, in the order of their names. */
  private List<Partition> partitionsIn(Location directory) throws IOException {
    if (!directory.isDirectory()) {
      throw new LadleException(
          directory + " is not a directory. Name a table's directory, or one partition.");
    }
    if (IcebergDirectory.isTable(directory)) {
      throw new LadleException(
          "%s is an Iceberg table, which no statement of Hive's describes. Register it with Spark's"
              + " register_table, or let ladle sync make it in a catalog.",
          directory);
    }
    Optional<Partition> own = Datasets.partitionAt(directory);
    if (own.isPresent()) {
      return List.of(own.get());
    }
    List<Partition> partitions = new ArrayList<>();
    for (Location child : Datasets.partitionDirectories(directory)) {
      if (!StoredTable.holding(child).partitionColumns().isEmpty()) {
        Datasets.partitionAt(child)
            .ifPresentOrElse(
                partitions::add,
                () ->
                    reporter.warning(
                        Warning.UNREGISTERED_PARTITION,
                        "Leaving out " + child + ", which Ladle did not write."));
      }
    }
    if (partitions.isEmpty()) {
      throw new LadleException(
          directory
              + " holds nothing that Ladle wrote. Name a table's directory, such as dwd_orders, or"
              + " one partition.");
    }
    return partitions;
  }
}
