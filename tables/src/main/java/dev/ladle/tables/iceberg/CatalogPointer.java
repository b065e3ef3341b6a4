package dev.ladle.tables.iceberg;

import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Problem;
import dev.ladle.common.storage.Location;
import dev.ladle.tables.directory.IcebergDirectory;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.io.FileIO;
import org.jspecify.annotations.Nullable;

/**
 * The file that tells a command which has only the directory that its table is in a catalog.
 * Through it, that command can read Ladle's last commit.
 *
 * @param metadata empty before the first commit
 * @param access how to reach the catalog, if the table lies where only that may open it; else empty
 */
record CatalogPointer(Location directory, String catalog, String metadata, String access)
    implements IcebergCatalog {
  private static Location file(Location directory) {
    return directory.child(IcebergDirectory.METADATA).child(IcebergDirectory.POINTER);
  }

  static Optional<CatalogPointer> read(Location directory) throws IOException {
    if (!file(directory).exists()) {
      return Optional.empty();
    }
    List<String> lines = (file(directory).readText() + "\n\n\n").lines().toList();
    return Optional.of(new CatalogPointer(directory, lines.get(0), lines.get(1), lines.get(2)));
  }

  void write() throws IOException {
    file(directory).parent().makeDirectories();
    file(directory)
        .writeText(catalog + "\n" + metadata + "\n" + (access.isEmpty() ? "" : access + "\n"));
  }

  @Override
  public Optional<TableMetadata> load(FileIO files) throws IOException {
    if (metadata.isEmpty() || !access.isEmpty() || !directory.at(metadata).exists()) {
      throw refusal();
    }
    return Optional.of(TableMetadataParser.read(files, metadata));
  }

  @Override
  public void commit(@Nullable TableMetadata base, TableMetadata next, FileIO files) {
    throw refusal();
  }

  LadleException refusal() {
    return new LadleException("%s holds the Iceberg table %s.", directory, catalog)
        .as(Problem.CATALOG_NOT_NAMED);
  }

  @Override
  public String toString() {
    return catalog;
  }
}
