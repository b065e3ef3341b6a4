package dev.ladle.common.table.directory;

import dev.ladle.common.dataset.Dataset;
import dev.ladle.common.dataset.ForeignText;
import dev.ladle.common.manifest.Manifest;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Remedy;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Words;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Lock;
import dev.ladle.common.table.DayLayout;
import dev.ladle.common.table.DayPartition;
import dev.ladle.common.table.Partition;
import dev.ladle.common.table.PendingWrite;
import dev.ladle.common.table.Table;
import java.io.IOException;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * A table in Hive's layout: a directory with a subdirectory such as {@code dt=DAY} for each day.
 */
public record DirectoryTable(Location location, List<DayPartition> elsewhere) implements Table {
  private static final String SNAPSHOTS = "dwd_";

  public DirectoryTable(Location location) {
    this(location, List.of());
  }

  public static Location increments(Location warehouse, String table) {
    return named(warehouse, "ods_", table);
  }

  public static Location snapshots(Location warehouse, String table) {
    return named(warehouse, SNAPSHOTS, table);
  }

  private static Location named(Location warehouse, String prefix, String table) {
    if (table.contains("/")) {
      throw new UsageException(
          "The table's name %s cannot name a directory.%s",
          Words.quoted(table),
          Remedy.firstOffered(
              " Give --snapshot-dir and --increment-dir.", " Give --snapshot-dir."));
    }
    return warehouse.child(prefix + table);
  }

  /** Finds a warehouse's snapshots by table name. A table's own directory gives that table. */
  public static Map<String, Table> findSnapshots(Location directory) throws IOException {
    Map<String, Table> tables = new TreeMap<>();
    for (Location.Entry entry : directory.exists() ? directory.list() : List.<Location.Entry>of()) {
      if (entry.directory() && entry.name().startsWith(SNAPSHOTS)) {
        Table table = new DirectoryTable(directory.child(entry.name()));
        tables.put(entry.name().substring(SNAPSHOTS.length()), table);
      }
    }
    if (tables.isEmpty() && !new DirectoryTable(directory).days().isEmpty()) {
      tables.put(directory.name().replaceFirst("^" + SNAPSHOTS, ""), new DirectoryTable(directory));
    }
    return tables;
  }

  @Override
  public Table including(DayPartition day) {
    return new DirectoryTable(location, Stream.concat(elsewhere.stream(), Stream.of(day)).toList());
  }

  @Override
  public NavigableMap<LocalDate, DayPartition> days() throws IOException {
    NavigableMap<LocalDate, DayPartition> partitions = new TreeMap<>();
    for (Location.Entry entry : location.exists() ? location.list() : List.<Location.Entry>of()) {
      String[] sides = entry.name().split("=", 2);
      DayPartition day =
          entry.directory() && sides.length == 2
              ? DayLayout.parse(sides[0], sides[1], location.child(entry.name())).orElse(null)
              : null;
      DayPartition twin = day == null ? null : partitions.put(day.day(), day);
      if (twin != null) {
        throw new LadleException(
            "%s has both %s and %s for one day. Move one away.",
            location, twin.location().name(), entry.name());
      }
    }
    for (DayPartition day : elsewhere) {
      // Once Ladle has written the day in the table's own directory, that is the newer version.

      if (read(day(day.layout(), day.day())).isEmpty()) {
        partitions.put(day.day(), day);
      }
    }
    return partitions;
  }

  @Override
  public DayPartition day(DayLayout layout, LocalDate day) {
    return new DayPartition(day, layout, location.child(layout.directoryName(day)));
  }

  /**
   * Hive makes an empty directory for a new partition, and a job that died leaves {@code
   * _temporary} or {@code _SUCCESS} in one. Neither is a finished day.
   */
  @Override
  public boolean isFinished(DayPartition day) throws IOException {
    return day.location().exists()
        && day.location().list().stream()
            .anyMatch(entry -> entry.isVisible() || entry.name().equals(Manifest.FILE_NAME));
  }

  @Override
  public Optional<Partition> read(DayPartition day) throws IOException {
    return Datasets.partitionAt(day.location());
  }

  @Override
  public Dataset openForeign(DayPartition day, ForeignText description) throws IOException {
    return Datasets.open(day.location(), "The snapshot", description);
  }

  @Override
  public Lock lock(Reporter reporter) throws IOException {
    return Staging.lockTable(location, reporter);
  }

  @Override
  public PendingWrite begin(DayPartition day, Reporter reporter) throws IOException {
    return Staging.begin(day.location(), reporter);
  }

  @Override
  public void expire(DayPartition day, Reporter reporter) throws IOException {
    try (Staging staging = Staging.begin(day.location(), reporter)) {
      staging.removeTarget();
    }
  }

  @Override
  public Location loadDirectory() {
    return location.child(".ladle-load");
  }

  @Override
  public String toString() {
    return location.toString();
  }
}
