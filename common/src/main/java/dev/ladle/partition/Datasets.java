package dev.ladle.partition;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.ladle.parquet.ForeignParquet;
import dev.ladle.rows.ColumnType;
import dev.ladle.rows.Projection;
import dev.ladle.rows.Schema;
import dev.ladle.run.LadleException;
import dev.ladle.run.Words;
import dev.ladle.storage.Location;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Opens directories of data, with a manifest or without. */
public final class Datasets {
  private static final byte[] PARQUET_MAGIC = "PAR1".getBytes(US_ASCII);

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
            + " does not exist. Check the path, or first run the job that makes it.");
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
    return directory.list().stream()
        .filter(entry -> !entry.name().startsWith(".") && !entry.name().startsWith("_"))
        .toList();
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
              + " to describe it. Give its columns, as in --schema 'id int, name string'.");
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

  private static boolean isParquet(Location file) throws IOException {
    try (InputStream in = file.read()) {
      // Text can begin with PAR1 too, but not go on with the first byte of a Thrift header.
      return Arrays.equals(in.readNBytes(PARQUET_MAGIC.length), PARQUET_MAGIC) && in.read() < ' ';
    }
  }

  private static Dataset foreignParquet(
      Location directory, List<Location.Entry> entries, @Nullable SqoopParquet sqoop)
      throws IOException {
    List<DataFile> files = new ArrayList<>();
    Schema schema = new Schema(List.of());
    String zone = null;
    for (Location.Entry entry : entries) {
      try (ForeignParquet parquet = new ForeignParquet(directory.child(entry.name()))) {
        files.add(new DataFile(entry.name(), entry.bytes(), parquet.rows()));
        schema =
            Projection.union(schema, parquet.schema(), directory.child(entry.name()).toString());
        zone = zone == null ? parquet.int96Zone() : zone;
      }
    }
    if (sqoop == null || sqoop.retype(schema).equals(schema)) {
      return new Dataset(
          directory, FileFormat.PARQUET.withInt96Zone(zone), schema, files, List.of(), true);
    }
    Schema real = sqoop.retype(schema);
    if (zone == null
        && real.columns().stream()
            .anyMatch(column -> column.type().kind() == ColumnType.Kind.TIMESTAMP_INT96)) {
      zone = sqoop.zone();
    }
    return new Dataset(
        directory, FileFormat.PARQUET.withInt96Zone(zone), real, files, List.of(), true, sqoop);
  }
}
