package dev.ladle.table;

import dev.ladle.partition.Datasets;
import dev.ladle.partition.Manifest;
import dev.ladle.partition.Published;
import dev.ladle.rows.Days;
import dev.ladle.run.LadleException;
import dev.ladle.run.Remedy;
import dev.ladle.run.UsageException;
import dev.ladle.run.Words;
import dev.ladle.storage.Location;
import java.io.IOException;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A directory with a partition for each day, whoever wrote them. */
public record DayTable(Location directory) {
  private static final Pattern PARTITION =
      Pattern.compile("([A-Za-z]\\w*)=(\\d{4})([-_.]?)(\\d\\d)\\3(\\d\\d)");

  /** One day's directory. */
  public record Partition(LocalDate day, DayLayout layout, Location location) {
    /** Empty if Ladle did not write it. */
    public Optional<Published> published() throws IOException {
      return Manifest.read(location).map(manifest -> new Published(location, manifest));
    }
  }

  public static DayTable increments(Location warehouse, String table) {
    return named(warehouse, "ods_", table);
  }

  public static DayTable snapshots(Location warehouse, String table) {
    return named(warehouse, "dwd_", table);
  }

  private static DayTable named(Location warehouse, String prefix, String table) {
    if (table.contains("/")) {
      throw new UsageException(
          "The table's name "
              + Words.quoted(table)
              + " cannot name a directory. Give --snapshot-dir"
              + Remedy.firstOffered(" and --increment-dir")
              + ".");
    }
    return new DayTable(warehouse.child(prefix + table));
  }

  /**
   * Hive makes an empty directory for a partition that it is told of, and a job that died leaves
   * {@code _temporary} or {@code _SUCCESS} in one. Neither is a finished day.
   */
  public static boolean holdsData(Location partition) throws IOException {
    return partition.exists()
        && partition.list().stream()
            .anyMatch(
                entry -> Datasets.isVisible(entry) || entry.name().equals(Manifest.FILE_NAME));
  }

  /** The partitions that hold data. */
  public NavigableMap<LocalDate, Partition> finishedDays() throws IOException {
    NavigableMap<LocalDate, Partition> days = new TreeMap<>();
    for (Partition partition : partitions().values()) {
      if (holdsData(partition.location)) {
        days.put(partition.day, partition);
      }
    }
    return days;
  }

  public NavigableMap<LocalDate, Partition> partitions() throws IOException {
    NavigableMap<LocalDate, Partition> partitions = new TreeMap<>();
    for (Location.Entry entry : directory.exists() ? directory.list() : List.<Location.Entry>of()) {
      Matcher name = PARTITION.matcher(entry.name());
      int days =
          entry.directory() && name.matches()
              ? Days.since1970(
                  Integer.parseInt(name.group(2)),
                  Integer.parseInt(name.group(4)),
                  Integer.parseInt(name.group(5)))
              : Days.INVALID;
      if (days != Days.INVALID) {
        DayLayout layout =
            new DayLayout(name.group(1), String.join(name.group(3), "yyyy", "MM", "dd"));
        Partition twin =
            partitions.put(
                LocalDate.ofEpochDay(days),
                new Partition(LocalDate.ofEpochDay(days), layout, directory.child(entry.name())));
        if (twin != null) {
          throw new LadleException(
              directory
                  + " has both "
                  + twin.location.name()
                  + " and "
                  + entry.name()
                  + " for one day. Move one away.");
        }
      }
    }
    return partitions;
  }

  public Optional<Partition> latest() throws IOException {
    return Optional.ofNullable(partitions().lastEntry()).map(Map.Entry::getValue);
  }

  public Location partition(DayLayout layout, LocalDate day) {
    return directory.child(layout.directoryName(day));
  }

  @Override
  public String toString() {
    return directory.toString();
  }
}
