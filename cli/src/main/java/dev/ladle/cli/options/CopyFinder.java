package dev.ladle.cli.options;

import static java.util.Objects.requireNonNull;

import dev.ladle.catalog.Catalog;
import dev.ladle.catalog.PartitionValues;
import dev.ladle.catalog.TableName;
import dev.ladle.common.dataset.Dataset;
import dev.ladle.common.dataset.ForeignText;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Storage;
import dev.ladle.common.table.PeriodPartition;
import dev.ladle.common.table.SyncPeriod;
import dev.ladle.common.table.Table;
import dev.ladle.common.table.directory.Datasets;
import dev.ladle.common.table.directory.DirectoryTable;
import dev.ladle.pipeline.hive.HiveFiles;
import dev.ladle.pipeline.hive.HiveLocator;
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
 */
public record CopyFinder(
    String name, @Nullable Location directory, @Nullable Location appended, @Nullable Hive hive) {
  /**
   * @param named whether the user named the table, which then overrules the directory
   */
  record Hive(TableName table, boolean named, Supplier<Catalog> catalog, Storage storage) {}

  public Table open(Reporter reporter) throws IOException {
    if (appended != null
        && (directory == null || !directory.exists())
        && new DirectoryTable(appended).isAppended()) {
      return new DirectoryTable(appended);
    }
    Table stored = directory == null ? null : new DirectoryTable(directory);
    // A monitor that finds the directory needs no metastore.

    if (hive == null || (stored != null && !hive.named && stored.location().exists())) {
      return requireNonNull(stored);
    }
    try (Catalog catalog = hive.catalog.get()) {
      return stored != null && catalog.find(hive.table).isEmpty()
          ? stored
          : new HiveLocator(catalog, hive.storage, DirectoryTable::new, reporter)
              .existing(hive.table);
    }
  }

  /** Opens the rows of a day, or of the latest if that is null, whoever wrote them. */
  public Dataset openDay(@Nullable SyncPeriod day, ForeignText text, Reporter reporter)
      throws IOException {
    if (hive != null
        && (appended == null || !new DirectoryTable(appended).isAppended())
        && (directory == null || hive.named || !directory.exists())) {
      try (Catalog catalog = hive.catalog.get()) {
        return openRegistered(HiveFiles.of(catalog, hive.table, hive.storage), day);
      }
    }
    Table table = open(reporter);
    PeriodPartition found =
        (day == null ? table.latest() : Optional.ofNullable(table.finishedPeriods().get(day)))
            .orElseThrow(() -> noDay(table, day));
    return Datasets.open(found.location(), "The partition", text);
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
