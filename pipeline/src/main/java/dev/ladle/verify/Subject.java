package dev.ladle.verify;

import static java.util.Objects.requireNonNullElse;

import dev.ladle.mysql.Catalog;
import dev.ladle.mysql.Database;
import dev.ladle.partition.Provenance;
import dev.ladle.partition.Published;
import dev.ladle.run.LadleException;
import dev.ladle.table.DayTable;
import dev.ladle.table.SourceTable;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A snapshot, and the table in MySQL that it is a copy of. */
public record Subject(Published snapshot, SourceTable table) {
  /** {@code name} is the table that the user takes it to be, if one was named. */
  public static Subject latest(DayTable snapshots, @Nullable String name, List<Database> servers)
      throws IOException {
    Published snapshot = latest(snapshots);
    Provenance.Source was = snapshot.manifest().provenance().source();
    // Against another table every row would differ, and a repair would replace them all.
    if (was != null && was.shardColumn() == null) {
      Catalog.Name named =
          new Catalog(servers.get(0)).resolve(requireNonNullElse(name, was.table()));
      if (!named.equals(new Catalog.Name(was.database(), was.table()))) {
        throw new LadleException(
            snapshot.location()
                + " is a copy of "
                + was.database()
                + "."
                + was.table()
                + ", not of "
                + named.database()
                + "."
                + named.table()
                + ". Check --connect and --table.");
      }
    }
    SourceTable table = SourceTable.behind(servers, snapshot);
    if (was != null && was.shardColumn() != null) {
      List<String> stored = SourceTable.shardNames(was);
      List<String> found = SourceTable.shardNames(table.source());
      if (Collections.disjoint(stored, found)) {
        throw new LadleException(
            snapshot.location()
                + " is a copy of shards such as "
                + stored.get(0)
                + ", not of "
                + found.get(0)
                + ". Give every --connect that sync has.");
      }
    }
    return new Subject(snapshot, table);
  }

  private static Published latest(DayTable snapshots) throws IOException {
    for (DayTable.Partition partition : snapshots.partitions().descendingMap().values()) {
      if (DayTable.holdsData(partition.location())) {
        return partition
            .published()
            .orElseThrow(
                () ->
                    new LadleException(
                        partition.location()
                            + " was not made by ladle sync, so its source is unknown. Run sync on"
                            + " the table first."));
      }
    }
    throw new LadleException(
        snapshots + " holds no snapshot. Check --table and the directory, or run sync first.");
  }
}
