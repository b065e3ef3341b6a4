package dev.ladle.tables.registry;

import dev.ladle.common.model.MergeRules;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.storage.Location;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.ForeignText;
import dev.ladle.formats.dataset.MergeBase;
import dev.ladle.tables.Partition;
import dev.ladle.tables.PeriodPartition;
import dev.ladle.tables.Table;
import dev.ladle.tables.directory.Datasets;
import dev.ladle.tables.directory.DirectoryTable;
import dev.ladle.tables.directory.IcebergDirectory;
import dev.ladle.tables.iceberg.IcebergTable;
import java.io.IOException;
import java.util.Optional;

/** Opens a path as what lies there. Iceberg is loaded only for an Iceberg table. */
public final class Tables {
  private Tables() {}

  public static Table open(Location directory) throws IOException {
    return IcebergDirectory.isTable(directory)
        ? IcebergTable.at(directory)
        : new DirectoryTable(directory);
  }

  /**
   * Opens a partition, a file, or a period of an Iceberg table. {@code role} names it in errors.
   */
  public static Dataset data(Location path, String role, ForeignText text) throws IOException {
    Optional<Partition> version = version(path);
    return version.isPresent() ? version.get().data() : Datasets.open(path, role, text);
  }

  /** Returns empty unless Ladle wrote what lies there. */
  public static Optional<Partition> partitionAt(Location path) throws IOException {
    Optional<Partition> version = version(path);
    return version.isPresent() || !path.isDirectory() ? version : Datasets.partitionAt(path);
  }

  /** An Iceberg table's own directory stands for its latest period. */
  private static Optional<Partition> version(Location path) throws IOException {
    Location directory =
        IcebergDirectory.isTable(path) ? path : IcebergDirectory.tableOfVersion(path).orElse(null);
    if (directory == null) {
      return Optional.empty();
    }
    Table table = IcebergTable.at(directory);
    PeriodPartition day =
        table.periods().descendingMap().values().stream()
            .filter(each -> directory.equals(path) || each.location().equals(path))
            .findFirst()
            .orElseThrow(
                () ->
                    new LadleException(
                        "The Iceberg table %s has no %s. Check the path, or see its periods with"
                            + " ladle status.",
                        directory,
                        directory.equals(path)
                            ? "period"
                            : "period " + path.name().replaceFirst(".*@", "")));
    if (directory.equals(path) && table.isAppended()) {
      throw new LadleException(
          "%s is a log, which Ladle reads one period at a time. Name one, as in %s.",
          directory, day.location());
    }
    return table.read(day);
  }

  /** Opens a path as the old side of a merge. */
  public static MergeBase base(Location path, String role, ForeignText text) throws IOException {
    Dataset data = data(path, role, text);
    return new MergeBase(
        data,
        data.foreign() ? MergeRules.PLAIN : partitionAt(path).orElseThrow().provenance().rules());
  }
}
