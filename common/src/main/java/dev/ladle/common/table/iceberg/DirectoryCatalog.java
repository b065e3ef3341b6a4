package dev.ladle.common.table.iceberg;

import dev.ladle.common.run.LadleException;
import dev.ladle.common.storage.Location;
import dev.ladle.common.table.directory.IcebergDirectory;
import java.io.IOException;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.io.FileIO;
import org.jspecify.annotations.Nullable;

/**
 * A table that needs no server. As in Iceberg's Hadoop tables, whoever creates {@code
 * vN.metadata.json} has committed version N.
 */
record DirectoryCatalog(Location table) implements IcebergCatalog {
  private static final Pattern VERSION = Pattern.compile("v(\\d{1,9})\\.metadata\\.json");
  private static final String HINT = "version-hint.text";

  private Location directory() {
    return table.child(IcebergDirectory.METADATA);
  }

  private Location file(int version) {
    return directory().child("v" + version + ".metadata.json");
  }

  /** The hint can be stale after a crash, so the directory is listed. Returns 0 for a new table. */
  private int currentVersion() throws IOException {
    return !directory().exists()
        ? 0
        : directory().list().stream().mapToInt(entry -> versionOf(entry.name())).max().orElse(0);
  }

  private static int versionOf(String name) {
    Matcher version = VERSION.matcher(name);
    return version.matches() ? Integer.parseInt(version.group(1)) : 0;
  }

  @Override
  public Optional<TableMetadata> load(FileIO files) throws IOException {
    int version = currentVersion();
    if (version == 0) {
      if (IcebergDirectory.isTable(table)) {
        throw new LadleException(
            "%s holds an Iceberg table that belongs to a catalog. Name that catalog, or another"
                + " directory.",
            table);
      }
      return Optional.empty();
    }
    TableMetadata metadata = TableMetadataParser.read(files, LocationFiles.address(file(version)));
    // A copy still lists the original's files, which retention would then delete.
    if (!table.at(metadata.location()).equals(table)) {
      throw new LadleException(
          "%s is an Iceberg table that was made at %s, and names its files by that path. Use that"
              + " path, or move the table back.",
          table, metadata.location());
    }
    return Optional.of(metadata);
  }

  @Override
  public void commit(@Nullable TableMetadata base, TableMetadata next, FileIO files)
      throws IOException {
    int version = base == null ? 1 : versionOf(table.at(base.metadataFileLocation()).name()) + 1;
    directory().makeDirectories();
    if (currentVersion() != version - 1
        || !file(version).createIfAbsent(TableMetadataParser.toJson(next))) {
      throw new CommitFailedException("another engine wrote version %s", version);
    }
    // Hadoop keeps a checksum beside a local file, which the new hint would contradict.
    directory().child("." + HINT + ".crc").delete();
    directory().child(HINT).writeText(Integer.toString(version));
    CatalogUtil.deleteRemovedMetadataFiles(files, base, next);
  }

  @Override
  public String toString() {
    return table.toString();
  }
}
