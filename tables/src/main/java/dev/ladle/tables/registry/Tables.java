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
import dev.ladle.tables.TableFormat;
import dev.ladle.tables.TableState;
import dev.ladle.tables.directory.Datasets;
import dev.ladle.tables.directory.DirectoryTable;
import dev.ladle.tables.directory.FormerDirectories;
import dev.ladle.tables.directory.IcebergDirectory;
import dev.ladle.tables.iceberg.IcebergTable;
import dev.ladle.tables.manifest.Manifest;
import dev.ladle.tables.manifest.Provenance;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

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

  /**
   * Returns every table that holds a copy's rows: its own, the directories from before it became an
   * Iceberg table, and its increments, also under an earlier mode.
   *
   * @param increments null if the caller does not know of any
   */
  public static List<Table> ofCopy(Table snapshots, @Nullable Table increments) throws IOException {
    Map<Location, Table> others = new LinkedHashMap<>();
    if (snapshots.format() == TableFormat.ICEBERG) {
      others.put(snapshots.location(), new DirectoryTable(snapshots.location()));
      Location former = FormerDirectories.of(snapshots.location());
      if (former.exists()) {
        others.put(former, new DirectoryTable(former));
      }
    }
    if (increments != null) {
      others.put(increments.location(), increments);
    }
    TableState state = snapshots.state();
    Manifest latest = state.manifest();
    Provenance.Source source = latest == null ? null : latest.provenance().source();
    if (latest != null && source != null && !state.isAppended()) {
      for (Location directory :
          usualIncrements(snapshots.location(), latest.provenance(), source)) {
        if (!others.containsKey(directory)
            && !directory.equals(snapshots.location())
            && holdsIncrements(directory, source)) {
          others.put(directory, new DirectoryTable(directory));
        }
      }
    }
    return Stream.concat(Stream.of(snapshots), others.values().stream()).toList();
  }

  private static List<Location> usualIncrements(
      Location snapshots, Provenance latest, Provenance.Source source) throws IOException {
    List<String> stored =
        source.settings() == null
            ? List.of()
            : source.settings().getOrDefault("increment-dir", List.of());
    Location sibling = DirectoryTable.sibling(snapshots).orElse(null);
    // Where Hive chose their place, only the latest night's inputs show it.
    List<String> named =
        !stored.isEmpty() || (sibling != null && sibling.exists()) || latest.inputs().size() < 2
            ? stored
            : List.of(latest.inputs().get(1).replaceFirst("(/[^/=]+=[^/]+){1,2}$", ""));
    List<Location> directories = new ArrayList<>(Stream.ofNullable(sibling).toList());
    for (String address : named) {
      try {
        directories.add(snapshots.at(address));
      } catch (LadleException onAnotherFileSystem) {
        // A command that writes there is given them by its options.
      }
    }
    return directories;
  }

  private static boolean holdsIncrements(Location directory, Provenance.Source of)
      throws IOException {
    TableState state = new DirectoryTable(directory).state();
    Provenance.Source source =
        state.manifest() == null ? null : state.manifest().provenance().source();
    return source != null
        && !state.isAppended()
        && source.table().equals(of.table())
        && source.database().equals(of.database());
  }

  /** Returns the table of the same name that a warehouse has under another mode. */
  public static Optional<Location> sibling(Table table) {
    return DirectoryTable.sibling(table.location());
  }
}
