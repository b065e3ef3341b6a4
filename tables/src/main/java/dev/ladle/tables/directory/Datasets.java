package dev.ladle.tables.directory;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.ladle.common.rows.Projection;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Remedy;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Storage;
import dev.ladle.formats.DataFileReader;
import dev.ladle.formats.FileFormat;
import dev.ladle.formats.Int96Zones;
import dev.ladle.formats.dataset.DataFile;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.ForeignText;
import dev.ladle.formats.dataset.SqoopTypes;
import dev.ladle.formats.registry.Formats;
import dev.ladle.tables.Partition;
import dev.ladle.tables.PeriodLayout;
import dev.ladle.tables.manifest.Manifest;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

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
      return foreign(location.parent(), List.of(entry), text);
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
    return foreign(location, entries, text);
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

  private static Dataset foreign(Location directory, List<Location.Entry> entries, ForeignText text)
      throws IOException {
    List<Location.Entry> filled = entries.stream().filter(entry -> entry.bytes() > 0).toList();
    List<FileFormat> formats = new ArrayList<>();
    for (Location.Entry entry : filled) {
      formats.add(Formats.detect(directory.child(entry.name()), text.layout()));
    }
    Optional<FileFormat> typed = formats.stream().filter(FileFormat::storesTypes).findFirst();
    if (typed.isPresent()) {
      return foreignTyped(directory, filled, typed.get(), text);
    }
    if (text.schema() == null) {
      throw new LadleException(
          "%s holds text with no %s to describe it.%s",
          directory,
          Manifest.FILE_NAME,
          Remedy.firstOffered(" Give its columns, as in --schema 'id int, name string'."));
    }
    List<DataFile> files =
        filled.stream()
            .map(entry -> new DataFile(entry.name(), entry.bytes(), DataFile.UNCOUNTED))
            .toList();
    FileFormat format = formats.isEmpty() ? Formats.text(text.layout()) : formats.get(0);
    return new Dataset(directory, format, text.schema(), files, List.of(), true);
  }

  private static Dataset foreignTyped(
      Location directory, List<Location.Entry> entries, FileFormat detected, ForeignText text)
      throws IOException {
    SqoopTypes sqoop = text.sqoopTypes(directory);
    Schema described = requireNonNullElse(text.schema(), new Schema(List.of()));
    FileFormat format = detected;
    List<DataFile> files = new ArrayList<>();
    Schema schema = new Schema(List.of());
    List<@Nullable String> zones = new ArrayList<>();
    for (Location.Entry entry : entries) {
      Location file = directory.child(entry.name());
      try (DataFileReader reader = detected.openForeign(file, described)) {
        if (!text.nestedAsText() && !reader.shownAsText().isEmpty()) {
          throw new LadleException(
              "Column %s of %s is nested, or has a type that Ladle cannot write, and would become"
                  + " text. Copy the other columns into a table of their own; ladle cat, diff and"
                  + " export read it as it is.",
              reader.shownAsText().get(0), file);
        }
        format = files.isEmpty() ? reader.refine(detected) : format;
        files.add(
            new DataFile(entry.name(), entry.bytes(), reader.rows().orElse(DataFile.UNCOUNTED)));
        schema = Projection.union(schema, reader.schema(), file.toString());
        if (reader.int96Zone() != null || Int96Zones.appliesTo(reader.schema())) {
          zones.add(reader.int96Zone());
        }
      }
    }
    String zone = Int96Zones.ofFiles(zones);
    if (sqoop == null || sqoop.schema(schema).equals(schema)) {
      return new Dataset(directory, format.withInt96Zone(zone), schema, files, List.of(), true);
    }
    Schema real = sqoop.schema(schema);
    if (zone == null && Int96Zones.appliesTo(real)) {
      zone = sqoop.zone();
    }
    return new Dataset(directory, format.withInt96Zone(zone), real, files, List.of(), true, sqoop);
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
