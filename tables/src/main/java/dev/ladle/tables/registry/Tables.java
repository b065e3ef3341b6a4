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

  private static Optional<Partition> version(Location path) throws IOException {
    Table table = icebergAround(path).orElse(null);
    return table == null ? Optional.empty() : table.read(periodAt(table, path));
  }

  /** Returns the Iceberg table that a path names, with or without a period. */
  public static Optional<Table> icebergAround(Location path) throws IOException {
    Location directory =
        IcebergDirectory.isTable(path) ? path : IcebergDirectory.tableOfVersion(path).orElse(null);
    return directory == null ? Optional.empty() : Optional.of(IcebergTable.at(directory));
  }

  /** An Iceberg table's own directory stands for its latest period. */
  public static PeriodPartition periodAt(Table table, Location path) throws IOException {
    boolean latest = table.location().equals(path);
    PeriodPartition place =
        table.periods().descendingMap().values().stream()
            .filter(each -> latest || each.location().equals(path))
            .findFirst()
            .orElseThrow(
                () ->
                    new LadleException(
                        "The Iceberg table %s has no %s. Check the path, or see its periods with"
                            + " ladle status.",
                        table,
                        latest ? "period" : "period " + path.name().replaceFirst(".*@", "")));
    if (latest && table.state().isAppended()) {
      throw new LadleException(
          "%s is an append table, which Ladle reads one period at a time. Name one, as in %s.",
          table, place.location());
    }
    return place;
  }

  /** Opens a path as the old side of a merge. */
  public static MergeBase base(Location path, String role, ForeignText text) throws IOException {
    Dataset data = data(path, role, text);
    return new MergeBase(
        data,
        data.foreign() ? MergeRules.PLAIN : partitionAt(path).orElseThrow().provenance().rules());
  }
}
