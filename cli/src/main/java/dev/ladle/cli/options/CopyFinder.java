package dev.ladle.cli.options;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Warning;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Storage;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.ForeignText;
import dev.ladle.pipeline.hive.HiveFiles;
import dev.ladle.pipeline.hive.HiveLocator;
import dev.ladle.tables.Partition;
import dev.ladle.tables.PeriodPartition;
import dev.ladle.tables.Table;
import dev.ladle.tables.TableFormat;
import dev.ladle.tables.directory.Datasets;
import dev.ladle.tables.directory.DirectoryTable;
import dev.ladle.tables.hive.Catalog;
import dev.ladle.tables.hive.PartitionValues;
import dev.ladle.tables.hive.TableName;
import dev.ladle.tables.iceberg.IcebergCatalog;
import dev.ladle.tables.iceberg.IcebergTable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Finds a table's stored copy, in a directory or through Hive.
 *
 * @param directory null if only Hive knows it
 * @param appended where it lies if it is kept in the append mode, which the user need not repeat
 * @param hive null if the options name no Hive table
 * @param iceberg null unless it is in a REST catalog or in Glue
 * @param format the one that the user takes it to have, if any
 */
public record CopyFinder(
    String name,
    @Nullable Location directory,
    @Nullable Location appended,
    @Nullable Hive hive,
    @Nullable IcebergCatalog iceberg,
    @Nullable TableFormat format,
    Table.Opener opener) {
  /**
   * @param named whether the user named the table, which then overrules the directory
   */
  record Hive(TableName table, boolean named, Supplier<Catalog> catalog, Storage storage) {}

  public Table open(Reporter reporter) throws IOException {
    Table table = find(reporter);
    if (format != null && table.format() != format && !table.state().isEmpty()) {
      reporter.warning(
          Warning.IGNORED_OPTION,
          "%s has another table format than --table-format says, and is read as it is.",
          table);
    }
    return table;
  }

  private Table find(Reporter reporter) throws IOException {
    if (appended != null && (directory == null || !directory.isDirectory()) && isAppended()) {
      return opener.open(appended);
    }
    if (iceberg != null) {
      return new IcebergTable(requireNonNull(directory), iceberg);
    }
    Table stored = directory == null ? null : opener.open(directory);
    // A monitor that finds plain directories needs no metastore.
    if (hive == null
        || (stored != null
            && !hive.named
            && stored.format() == TableFormat.HIVE
            && stored.location().exists())) {
      return requireNonNull(stored);
    }
    try (Catalog catalog = hive.catalog.get()) {
      return stored != null
              && catalog.icebergLocation(hive.table).isEmpty()
              && (stored.format() == TableFormat.ICEBERG || catalog.find(hive.table).isEmpty())
          ? stored
          : new HiveLocator(catalog, hive.storage, DirectoryTable::new, reporter)
              .existing(hive.table);
    }
  }

  private boolean isAppended() throws IOException {
    return appended != null && opener.open(appended).state().isAppended();
  }

  /** Opens the rows of a day, or of the latest if that is null, whoever wrote them. */
  public Dataset openDay(@Nullable SyncPeriod day, ForeignText text, Reporter reporter)
      throws IOException {
    if (hive != null
        && iceberg == null
        && !isAppended()
        && (directory == null || hive.named || !directory.exists())) {
      try (Catalog catalog = hive.catalog.get()) {
        if (catalog.icebergLocation(hive.table).isEmpty()) {
          return openRegistered(HiveFiles.of(catalog, hive.table, hive.storage), day);
        }
      }
    }
    Table table = open(reporter);
    PeriodPartition found = find(table, day);
    Optional<Partition> version =
        table.format() == TableFormat.ICEBERG ? table.read(found) : Optional.empty();
    return version.isPresent()
        ? version.get().data()
        : Datasets.open(found.location(), "The partition", text);
  }

  /** Returns a finished period's place, or the latest's if {@code day} is null. */
  public static PeriodPartition find(Table table, @Nullable SyncPeriod day) throws IOException {
    PeriodPartition found = day == null ? table.state().latest() : table.periods().get(day);
    if (found == null || !table.isFinished(found)) {
      throw noDay(table, day);
    }
    return found;
  }

  private static Dataset openRegistered(HiveFiles files, @Nullable SyncPeriod day)
      throws IOException {
    List<List<String>> partitions = new ArrayList<>(files.partitions());
    Collections.reverse(partitions);
    for (List<String> values : partitions) {
      String digits = String.join("", values).replaceAll("\\D", "");
      boolean wanted =
          day == null
              ? !values.contains(PartitionValues.OF_NULL)
              : digits.equals(day.toString().replaceAll("\\D", ""));
      Optional<Dataset> data = wanted ? files.open(values) : Optional.empty();
      if (data.isPresent()) {
        return data.get();
      }
    }
    throw noDay("The Hive table " + files.table().name(), day);
  }

  private static LadleException noDay(Object table, @Nullable SyncPeriod day) {
    return new LadleException(
        "%s has no rows%s. Check the name%s, or run sync first.",
        table, day == null ? "" : " for " + day, day == null ? "" : " and --dt");
  }
}
