package dev.ladle.tables.iceberg;

import dev.ladle.common.storage.Location;
import java.io.IOException;
import java.util.Optional;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.io.FileIO;
import org.jspecify.annotations.Nullable;

/**
 * Holds the pointer to one Iceberg table's current metadata. Its {@code toString} names the table.
 */
public interface IcebergCatalog {
  Optional<TableMetadata> load(FileIO files) throws IOException;

  /** Returns one line, with no secret, from which a command can reach this catalog again. */
  default String access() {
    return "";
  }

  /** Returns where a table's data and metadata lie, given the directory of its copy. */
  default Location locate(Location directory, TableMetadata table) throws IOException {
    return directory;
  }

  /**
   * Returns the table, if the catalog must create it before its first snapshot can be committed.
   */
  default Optional<TableMetadata> create(TableMetadata empty, FileIO files) throws IOException {
    return Optional.empty();
  }

  /**
   * Any failure but that of a lost race leaves the outcome unknown.
   *
   * @param base null to create the table
   * @throws CommitFailedException if {@code base} is no longer current
   */
  void commit(@Nullable TableMetadata base, TableMetadata next, FileIO files) throws IOException;
}
