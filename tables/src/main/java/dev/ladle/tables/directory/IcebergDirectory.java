package dev.ladle.tables.directory;

import dev.ladle.common.run.LadleException;
import dev.ladle.common.storage.Location;
import java.io.IOException;
import java.util.Optional;
import java.util.Set;

/** Tells an Iceberg table's directory from a plain one, without loading Iceberg. */
public final class IcebergDirectory {
  public static final String METADATA = "metadata";

  /**
   * Beside the metadata of a table in a catalog, this file names the catalog and Ladle's last
   * commit.
   */
  public static final String POINTER = "ladle-catalog.txt";

  private IcebergDirectory() {}

  public static boolean isTable(Location directory) throws IOException {
    Location metadata = directory.child(METADATA);
    return metadata.isDirectory()
        && metadata.list().stream()
            .anyMatch(
                entry ->
                    entry.name().equals(POINTER)
                        || (entry.name().contains(".metadata.json") && entry.isVisible()));
  }

  /** Returns the table of a path such as {@code dwd_orders@2024-03-01}. */
  public static Optional<Location> tableOfVersion(Location path) throws IOException {
    String name = path.name().replaceFirst("@\\d{4}-\\d\\d-\\d\\d(T\\d\\d)?$", "");
    Location table = path.parent().child(name);
    return !name.isEmpty() && !name.equals(path.name()) && isTable(table)
        ? Optional.of(table)
        : Optional.empty();
  }

  /** Fails if writing files to the target would damage an Iceberg table. */
  public static void refuseAround(Location target) throws IOException {
    boolean inside = Set.of(METADATA, "data").contains(target.name());
    Location table = inside ? target.parent() : target;
    if (isTable(table) || tableOfVersion(target).isPresent()) {
      throw new LadleException(
          "%s belongs to an Iceberg table, which only ladle sync, rebuild, verify, erase, update"
              + " and delete can change. Use one of those, or name another directory.",
          target);
    }
  }
}
