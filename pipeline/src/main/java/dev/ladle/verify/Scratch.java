package dev.ladle.verify;

import dev.ladle.partition.Dataset;
import dev.ladle.partition.FileFormat;
import dev.ladle.partition.PartSpec;
import dev.ladle.rows.Schema;
import dev.ladle.run.Engine;
import dev.ladle.run.Reporter;
import dev.ladle.sort.Ordering;
import dev.ladle.sort.Sizing;
import dev.ladle.sort.Sorted;
import dev.ladle.sort.Sorter;
import dev.ladle.storage.Location;
import java.io.IOException;
import java.util.List;
import java.util.UUID;

/** Working files, which keep memory flat however many rows differ. The caller removes them. */
final class Scratch {
  static final Engine.Threads ENGINE = Engine.Threads.ofThisMachine();
  static final Sizing SIZING = Sizing.withThreads(ENGINE.slots());

  private final Location root;
  private final FileFormat format;
  private final Reporter reporter;

  Scratch(Location root, FileFormat snapshot, Reporter reporter) {
    this.root = root;
    this.format = FileFormat.PARQUET.withInt96Zone(snapshot.int96Zone());
    this.reporter = reporter;
  }

  private Location newDirectory() throws IOException {
    Location directory = root.child(UUID.randomUUID().toString());
    directory.makeDirectories();
    return directory;
  }

  PartSpec newFiles(Schema schema, List<String> key) throws IOException {
    return new PartSpec(newDirectory(), format, schema, key);
  }

  Sorted sort(Dataset data, Ordering ordering) throws IOException {
    return new Sorter(ENGINE, newDirectory(), SIZING, reporter).sort(data, ordering).sorted();
  }

  Collected collect(Schema schema, List<String> key) throws IOException {
    return new Collected(newFiles(schema, key));
  }

  Collected collectKeys(Columns columns) throws IOException {
    return collect(columns.select(columns.key()), columns.key());
  }
}
