package dev.ladle.tables.registry;

import dev.ladle.common.run.Reporter;
import dev.ladle.common.storage.Location;
import dev.ladle.tables.Partition;
import dev.ladle.tables.Table;
import dev.ladle.tables.Transaction;
import dev.ladle.tables.directory.Datasets;
import dev.ladle.tables.directory.Staging;
import java.io.IOException;
import java.util.Optional;
import java.util.Set;

/** Named sets of rows beside a table: the keys of the tables through which cascades reach it. */
public record LinkStore(Location directory) {
  public static LinkStore of(Table table) {
    return new LinkStore(table.location().child(".ladle-links"));
  }

  public Optional<Partition> open(String name) throws IOException {
    return Datasets.partitionAt(directory.child(name));
  }

  public Transaction begin(String name, Reporter reporter) throws IOException {
    return new Transaction(Staging.beginBesideOthers(directory.child(name), reporter));
  }

  public void keepOnly(Set<String> names) throws IOException {
    for (Location.Entry entry : directory.listIfPresent()) {
      if (!names.contains(entry.name())) {
        directory.child(entry.name()).delete();
      }
    }
  }
}
