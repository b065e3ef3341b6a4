package dev.ladle.tables.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ladle.common.run.LadleException;
import dev.ladle.common.storage.Location;
import dev.ladle.tables.directory.IcebergDirectory;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.io.FileIO;
import org.jspecify.annotations.Nullable;

/**
 * A table that needs no server. As in Iceberg's Hadoop tables, whoever creates {@code
 * vN.metadata.json} has committed version N.
 */
record DirectoryCatalog(Location table) implements IcebergCatalog {
  private static final Pattern VERSION =
      Pattern.compile("v(\\d{1,9})(\\.metadata\\.json(\\.gz)?|\\.gz\\.metadata\\.json)");

  // Iceberg's Hadoop tables write the next version under such a name, and then rename it.
  private static final Pattern DRAFT = Pattern.compile("[\\da-f-]{36}(\\.gz)?\\.metadata\\.json");
  private static final String HINT = "version-hint.text";

  private Location directory() {
    return table.child(IcebergDirectory.METADATA);
  }

  /** Returns the metadata files, from the directory, since the hint can be stale after a crash. */
  private List<String> files() throws IOException {
    return (directory().exists() ? directory().visibleEntries() : List.<Location.Entry>of())
        .stream()
            .map(Location.Entry::name)
            .filter(name -> name.contains(".metadata.json") && !DRAFT.matcher(name).matches())
            .toList();
  }

  /** Returns 0 for a new table. */
  private int currentVersion() throws IOException {
    return currentFile(files()).map(DirectoryCatalog::versionOf).orElse(0);
  }

  private Optional<String> currentFile(List<String> files) {
    int version = files.stream().mapToInt(DirectoryCatalog::versionOf).max().orElse(0);
    List<String> names =
        files.stream().filter(name -> version > 0 && versionOf(name) == version).toList();
    if (names.size() > 1) {
      throw new LadleException(
          "Two writers have each committed version %s of the Iceberg table %s, as %s. Move the one"
              + " that you do not want out of %s.",
          version, table, String.join(" and ", names), directory());
    }
    return names.stream().findFirst();
  }

  private static int versionOf(String name) {
    Matcher version = VERSION.matcher(name);
    return version.matches() ? Integer.parseInt(version.group(1)) : 0;
  }

  @Override
  public Optional<TableMetadata> load(FileIO files) throws IOException {
    List<String> found = files();
    String current = currentFile(found).orElse(null);
    if (current == null) {
      if (!found.isEmpty() || directory().child(IcebergDirectory.POINTER).exists()) {
        throw new LadleException(
            "%s holds an Iceberg table that belongs to a catalog. Name that catalog, or another"
                + " directory.",
            table);
      }
      return Optional.empty();
    }
    TableMetadata metadata =
        TableMetadataParser.read(files, LocationFiles.address(directory().child(current)));
    // A copy still lists the original's files, which retention would then delete.
    if (!table.at(metadata.location()).equals(table)) {
      throw new LadleException(
          "%s is an Iceberg table that was made at %s, and names its files by that path. Use that"
              + " path, or move the table back.",
          table, metadata.location());
    }
    for (String name : found) {
      if (versionOf(name) == 0) {
        throw new LadleException(
            "%s holds %s, so a catalog has committed to this table too, and a commit here would"
                + " fork it. Name that catalog, or move the file away if nothing uses it.",
            directory(), name);
      }
    }
    return Optional.of(metadata);
  }

  @Override
  public void commit(@Nullable TableMetadata base, TableMetadata next, FileIO files)
      throws IOException {
    int version = base == null ? 1 : versionOf(table.at(base.metadataFileLocation()).name()) + 1;
    directory().makeDirectories();
    // Of two writers, one loses only if both try for the same name, which tells the compression.
    TableMetadataParser.Codec codec =
        TableMetadataParser.Codec.fromName(
            next.property(
                TableProperties.METADATA_COMPRESSION,
                TableProperties.METADATA_COMPRESSION_DEFAULT));
    if (currentVersion() != version - 1
        || !directory()
            .child("v" + version + TableMetadataParser.getFileExtension(codec))
            .createIfAbsent(encode(next, codec))) {
      throw new CommitFailedException("another engine wrote version %s", version);
    }
    // Hadoop keeps a checksum beside a local file, which the new hint would contradict.
    directory().child("." + HINT + ".crc").delete();
    // A run that slept before the write has overwritten a later hint, so it looks again.
    for (int hinted = 0; hinted != version; version = currentVersion()) {
      hinted = version;
      directory().child(HINT).writeText(Integer.toString(hinted));
    }
    CatalogUtil.deleteRemovedMetadataFiles(files, base, next);
  }

  private static byte[] encode(TableMetadata metadata, TableMetadataParser.Codec codec)
      throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream out =
        codec == TableMetadataParser.Codec.GZIP
            ? new java.util.zip.GZIPOutputStream(bytes)
            : bytes) {
      out.write(TableMetadataParser.toJson(metadata).getBytes(UTF_8));
    }
    return bytes.toByteArray();
  }

  @Override
  public String toString() {
    return table.toString();
  }
}
