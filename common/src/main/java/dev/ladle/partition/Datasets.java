package dev.ladle.partition;

import dev.ladle.parquet.ForeignParquet;
import dev.ladle.rows.Projection;
import dev.ladle.rows.Schema;
import dev.ladle.run.LadleException;
import dev.ladle.run.Remedy;
import dev.ladle.run.Words;
import dev.ladle.storage.Location;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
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
            role
                + " "
                + location
                + " is an empty file or a pipe. Name a directory, or a file that holds rows.");
      }
      return foreign(location.parent(), List.of(entry), text);
    }
    Optional<Manifest> manifest = Manifest.read(location);
    if (manifest.isPresent()) {
      return published(location, manifest.get());
    }
    List<Location.Entry> entries = visibleEntries(location);
    for (Location.Entry child : entries) {
      if (child.directory()) {
        throw new LadleException(
            role
                + " "
                + location
                + " holds directories such as "
                + child.name()
                + ". Name one partition.");
      }
    }
    if (entries.isEmpty() && !location.child(Staging.SUCCESS).exists()) {
      throw new LadleException(
          role
              + " "
              + location
              + " is empty. Check the path, and that nothing has moved its files away.");
    }
    return foreign(location, entries, text);
  }

  private static LadleException missing(Location location, String role) {
    return new LadleException(
        role
            + " "
            + location
            + " does not exist. Check the path, or first run the job that makes it."
            + (role.equals("--onto")
                ? " On the first day there is no old side, so leave --onto out."
                : ""));
  }

  /** A partition whose files are exactly those in its manifest. */
  public static Dataset published(Location directory, Manifest manifest) throws IOException {
    Map<String, Long> found = new TreeMap<>();
    visibleEntries(directory).forEach(entry -> found.put(entry.name(), entry.bytes()));
    for (DataFile file : manifest.files()) {
      Long bytes = found.remove(file.name());
      if (bytes == null || bytes != file.bytes()) {
        throw disagrees(
            directory,
            file.name()
                + (bytes == null
                    ? " is missing"
                    : " has "
                        + Words.count(bytes, "byte")
                        + ", not "
                        + Words.number(file.bytes())));
      }
    }
    if (!found.isEmpty()) {
      throw disagrees(directory, found.keySet().iterator().next() + " is not listed there");
    }
    return new Dataset(
        directory,
        manifest.format(),
        manifest.schema(),
        manifest.files(),
        manifest.sortedBy(),
        false);
  }

  private static LadleException disagrees(Location directory, String problem) {
    return new LadleException(
        directory
            + " disagrees with its manifest: "
            + problem
            + ". Restore the files, or remove the partition and make it again.");
  }

  /** The entries that Hive and Spark would read. */
  public static List<Location.Entry> visibleEntries(Location directory) throws IOException {
    return directory.list().stream().filter(Datasets::isVisible).toList();
  }

  public static boolean isVisible(Location.Entry entry) {
    return !entry.name().startsWith(".") && !entry.name().startsWith("_");
  }

  private static Dataset foreign(Location directory, List<Location.Entry> entries, ForeignText text)
      throws IOException {
    List<Location.Entry> filled = entries.stream().filter(entry -> entry.bytes() > 0).toList();
    int parquetFiles = 0;
    for (Location.Entry entry : filled) {
      parquetFiles += isParquet(directory.child(entry.name())) ? 1 : 0;
    }
    if (parquetFiles > 0) {
      return foreignParquet(directory, filled, text.sqoopParquet());
    }
    if (text.schema() == null) {
      throw new LadleException(
          directory
              + " holds text with no "
              + Manifest.FILE_NAME
              + " to describe it."
              + Remedy.firstOffered(" Give its columns, as in --schema 'id int, name string'."));
    }
    List<DataFile> files =
        filled.stream()
            .map(entry -> new DataFile(entry.name(), entry.bytes(), DataFile.UNCOUNTED))
            .toList();
    Compression compression =
        files.isEmpty() ? Compression.NONE : Compression.ofTextFile(files.get(0).name());
    return new Dataset(
        directory,
        FileFormat.text(text.layout()).withCompression(compression),
        text.schema(),
        files,
        List.of(),
        true);
  }

  /** False for text, and a failure for any other kind of file. */
  public static boolean isParquet(Location file) throws IOException {
    return FileKind.ofReadable(file) == FileKind.PARQUET;
  }

  private static Dataset foreignParquet(
      Location directory, List<Location.Entry> entries, @Nullable SqoopParquet sqoop)
      throws IOException {
    List<DataFile> files = new ArrayList<>();
    Schema schema = new Schema(List.of());
    List<@Nullable String> zones = new ArrayList<>();
    for (Location.Entry entry : entries) {
      try (ForeignParquet parquet = new ForeignParquet(directory.child(entry.name()))) {
        files.add(new DataFile(entry.name(), entry.bytes(), parquet.rows()));
        schema =
            Projection.union(schema, parquet.schema(), directory.child(entry.name()).toString());
        if (parquet.int96Zone() != null || Int96Zones.appliesTo(parquet.schema())) {
          zones.add(parquet.int96Zone());
        }
      }
    }
    String zone = Int96Zones.ofFiles(zones);
    if (sqoop == null || sqoop.retype(schema).equals(schema)) {
      return new Dataset(
          directory, FileFormat.PARQUET.withInt96Zone(zone), schema, files, List.of(), true);
    }
    Schema real = sqoop.retype(schema);
    if (zone == null && Int96Zones.appliesTo(real)) {
      zone = sqoop.zone();
    }
    return new Dataset(
        directory, FileFormat.PARQUET.withInt96Zone(zone), real, files, List.of(), true, sqoop);
  }
}
