package dev.ladle.pipeline.verify;

import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.RunContext;
import dev.ladle.common.storage.Location;
import dev.ladle.formats.FileFormat;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.PartSpec;
import dev.ladle.formats.dataset.ScratchWriter;
import dev.ladle.formats.registry.Formats;
import dev.ladle.merger.sort.MergeSizing;
import dev.ladle.merger.sort.Ordering;
import dev.ladle.merger.sort.SortedInput;
import dev.ladle.merger.sort.Sorter;
import java.io.IOException;
import java.util.List;
import java.util.UUID;

/** Working files, which keep memory flat however many rows differ. The caller removes them. */
final class ScratchSpace {

  private final Location root;
  private final FileFormat format;
  private final RunContext context;

  ScratchSpace(Location root, FileFormat snapshot, RunContext context) {
    this.root = root;
    this.format = Formats.DEFAULT.withInt96Zone(snapshot.int96Zone());
    this.context = context.local();
  }

  /** Working files may be local, so their tasks never go to a cluster. */
  RunContext context() {
    return context;
  }

  Location newDirectory() throws IOException {
    Location directory = root.child(UUID.randomUUID().toString());
    directory.makeDirectories();
    return directory;
  }

  PartSpec newFiles(Schema schema, List<String> key) throws IOException {
    return new PartSpec(newDirectory(), format, schema, key);
  }

  SortedInput sort(Dataset data, Ordering ordering) throws IOException {
    return new Sorter(context, newDirectory(), MergeSizing.of(context.memory()))
        .sort(data, ordering)
        .sorted();
  }

  ScratchWriter collect(Schema schema, List<String> key) throws IOException {
    return new ScratchWriter(newFiles(schema, key));
  }

  ScratchWriter collectKeys(ComparedColumns columns) throws IOException {
    return collect(columns.select(columns.key()), columns.key());
  }
}
