package dev.ladle.tables.directory;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.run.LadleException;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Storage;
import dev.ladle.formats.dataset.DataFile;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.ForeignFiles;
import dev.ladle.formats.dataset.ForeignText;
import dev.ladle.tables.Partition;
import dev.ladle.tables.PeriodLayout;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** Opens directories of data, with a manifest or without. */
public final class Datasets {

  private Datasets() {}

  /** Opens a directory or a single file. {@code role} names it in errors, as in "--onto". */
  public static Dataset open(Location location, String role, ForeignText text) throws IOException {
    Location.Entry entry = location.status().orElseThrow(() -> missing(location, role));
    if (!entry.directory()) {
      if (entry.bytes() == 0) {
        throw new LadleException(
            "%s %s is an empty file or a pipe. Name a directory, or a file that holds rows.",
            role, location);
      }
      return ForeignFiles.open(location.parent(), List.of(entry), text);
    }
    checkWhole(location, role);
    Optional<Partition> partition = partitionAt(location);
    return partition.isPresent() ? partition.get().data() : foreignDirectory(location, role, text);
  }

  /**
   * Opens all the files of a partition, also where Hive has added some to those in its manifest.
   */
  public static Dataset openAsHiveDoes(Location directory, ForeignText text) throws IOException {
    Partition partition = partitionAt(directory).orElse(null);
    boolean described =
        partition != null
            && partition.manifest().files().stream()
                .map(DataFile::name)
                .collect(Collectors.toSet())
                .equals(
                    directory.visibleEntries().stream()
                        .map(Location.Entry::name)
                        .collect(Collectors.toSet()));
    return described
        ? requireNonNull(partition).data()
        : foreignDirectory(directory, "The partition", text);
  }

  private static Dataset foreignDirectory(Location location, String role, ForeignText text)
      throws IOException {
    List<Location.Entry> entries = new ArrayList<>();
    for (Location.Entry child : location.visibleEntries()) {
      if (!child.directory()) {
        entries.add(child);
      } else if (child.name().matches(DataFile.UNION_DIRECTORY)) {
        location
            .child(child.name())
            .visibleEntries()
            .forEach(
                file ->
                    entries.add(
                        new Location.Entry(
                            child.name() + "/" + file.name(), file.directory(), file.bytes())));
      } else if (child.name().matches("(base|(delete_)?delta)_\\d+.*")) {
        throw Storage.transactional(location);
      } else {
        throw new LadleException(
            "%s %s holds directories such as %s. Name one partition.",
            role, location, child.name());
      }
    }
    if (entries.isEmpty() && !location.child(Staging.SUCCESS).exists()) {
      throw new LadleException(
          "%s %s is empty. Check the path, and that nothing has moved its files away.",
          role, location);
    }
    return ForeignFiles.open(location, entries, text);
  }

  private static LadleException missing(Location location, String role) {
    return new LadleException(
        "%s %s does not exist. Check the path, or first run the job that makes it.%s",
        role,
        location,
        role.equals("--onto")
            ? " On the first day there is no old side, so leave --onto out."
            : "");
  }

  /** Returns empty unless Ladle wrote the directory. */
  public static Optional<Partition> partitionAt(Location directory) throws IOException {
    return ManifestJson.read(directory).map(manifest -> new Partition(directory, manifest));
  }

  /** Returns a table's subdirectories, with a day's hours in place of the day. */
  public static List<Location> partitionDirectories(Location table) throws IOException {
    List<Location> partitions = new ArrayList<>();
    for (Location.Entry entry : table.visibleEntries()) {
      if (entry.directory()) {
        Location day = table.child(entry.name());
        List<Location> hours =
            day.visibleEntries().stream()
                .filter(hour -> hour.directory() && PeriodLayout.isHour(hour.name()))
                .map(hour -> day.child(hour.name()))
                .toList();
        partitions.addAll(hours.isEmpty() ? List.of(day) : hours);
      }
    }
    return partitions;
  }

  /** Fails if a run is still copying the partition's files into place. */
  public static void checkWhole(Location partition, String role) throws IOException {
    if (!partition.renamesAtomically() && CopyReplacement.isUnfinished(partition.list())) {
      throw new LadleException(
          "%s %s is only partly written. Wait for the run that writes it, or run that again if it"
              + " died.",
          role, partition);
    }
  }
}
