package dev.ladle.pipeline.verify;

import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.Engine;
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

/**
 * Working files, which keep memory flat however many rows differ. The caller removes them.
 *
 * @param context its tasks can reach {@code root}
 */
record ScratchSpace(Location root, FileFormat format, RunContext context) {
  ScratchSpace {
    format = Formats.DEFAULT.withInt96Zone(format.int96Zone());
  }

  /** Returns one that may lie on this machine, whose tasks therefore never go to a cluster. */
  static ScratchSpace here(Location root, FileFormat snapshot, RunContext context) {
    return new ScratchSpace(root, snapshot, context.local());
  }

  /** Runs tasks whose work the source's progress stands for. */
  <R> List<R> run(List<? extends Engine.Task<R>> tasks) throws IOException {
    return context.engine().run(tasks, context.threads(), context.attempt(rows -> {}));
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
