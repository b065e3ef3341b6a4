package dev.ladle.hive;

import dev.ladle.partition.Manifest;
import dev.ladle.partition.Published;
import dev.ladle.run.LadleException;
import dev.ladle.run.Reporter;
import dev.ladle.storage.Location;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The statements that show a directory in Hive: a table of partitions, one of them, or plain data.
 */
public final class DirectoryDdl {
  private DirectoryDdl() {}

  /** {@code table} defaults to the name of the table's directory. */
  public static List<String> statements(
      Location directory, String database, @Nullable String table, Reporter reporter)
      throws IOException {
    List<Published> found = published(directory, reporter);
    Published latest = found.get(found.size() - 1);
    StoredTable stored = StoredTable.holding(latest.location());
    HiveTable declared =
        WritePlan.forNewTable(
                stored.wanted(
                    stored.name(database, table),
                    latest.manifest().format(),
                    latest.manifest().schema()))
            .table();
    declared.checkReads(latest);
    StoredTable.warnOfInt64Times(latest.manifest(), reporter);

    Map<String, Published> partitions = new HashMap<>();
    for (Published partition : stored.partitionColumn() == null ? List.<Published>of() : found) {
      if (!StoredTable.holding(partition.location()).equals(stored)) {
        throw new LadleException(
            directory
                + " has both "
                + partition.location().name()
                + " and "
                + latest.location().name()
                + ", but a table has one partition column. Name one partition, or move the others"
                + " away.");
      }
      if (declared.readsOrWarns(partition, reporter)) {
        partitions.put(PartitionValues.valueOf(partition.location().name()), partition);
      }
    }
    return HiveDdl.statements(declared, partitions);
  }

  /** In the order of their names, and never empty. */
  private static List<Published> published(Location directory, Reporter reporter)
      throws IOException {
    if (directory.status().filter(Location.Entry::directory).isEmpty()) {
      throw new LadleException(
          directory + " is not a directory. Name a table's directory, or one partition.");
    }
    Optional<Manifest> own = Manifest.read(directory);
    if (own.isPresent()) {
      return List.of(new Published(directory, own.get()));
    }
    List<Published> partitions = new ArrayList<>();
    for (Location.Entry entry : directory.list()) {
      Location child = directory.child(entry.name());
      if (entry.directory() && StoredTable.holding(child).partitionColumn() != null) {
        Manifest.read(child)
            .ifPresentOrElse(
                manifest -> partitions.add(new Published(child, manifest)),
                () -> reporter.warning("Leaving out " + child + ", which Ladle did not write."));
      }
    }
    if (partitions.isEmpty()) {
      throw new LadleException(
          directory
              + " holds nothing that Ladle wrote. Name a table's directory, such as dwd_orders, or"
              + " one partition.");
    }
    return partitions;
  }
}
