package dev.ladle.pipeline.hive;

import dev.ladle.common.run.LadleException;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Storage;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.ForeignText;
import dev.ladle.tables.directory.Datasets;
import dev.ladle.tables.hive.Catalog;
import dev.ladle.tables.hive.HivePartition;
import dev.ladle.tables.hive.HiveTable;
import dev.ladle.tables.hive.TableName;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** Opens the files of a Hive table, whoever wrote them. */
public record HiveFiles(Catalog catalog, HiveTable table, Storage storage) {

  public static HiveFiles of(Catalog catalog, TableName name, Storage storage) {
    return new HiveFiles(
        catalog, catalog.findToRead(name).orElseThrow(() -> absent(name)), storage);
  }

  static LadleException absent(TableName name) {
    return new LadleException(
        "Hive has no table %s. Check its name and its database, or create it first.", name);
  }

  /**
   * Returns the partitions in the order of their values. A table without any has one, with no
   * values.
   */
  public List<List<String>> partitions() {
    return table.partitionColumns().isEmpty()
        ? List.of(List.of())
        : catalog.partitions(table.name()).stream()
            .sorted(Comparator.comparing(values -> String.join("\0", values)))
            .toList();
  }

  /** Returns empty if it has no files, which Hive shows as no rows. */
  public Optional<Dataset> open(List<String> values) throws IOException {
    return open(values, UnaryOperator.identity());
  }

  public Optional<Dataset> open(List<String> values, UnaryOperator<ForeignText> reading)
      throws IOException {
    HivePartition partition =
        values.isEmpty()
            ? table.whole()
            : catalog
                .partition(table.name(), values)
                .orElseThrow(
                    () ->
                        new LadleException(
                            "The partition %s of %s was dropped during this run. Run again.",
                            String.join("/", values), table.name()));
    Location directory = storage.resolve(partition.location());
    Datasets.checkWhole(directory, "The partition");
    if (!directory.exists() || directory.visibleEntries().isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(Datasets.openAsHiveDoes(directory, reading.apply(partition.description())));
  }
}
