package dev.ladle.tables.directory;

import dev.ladle.common.run.Tasks;
import dev.ladle.common.storage.Location;
import dev.ladle.formats.dataset.Counts;
import dev.ladle.formats.dataset.DataFile;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.PartNames;
import dev.ladle.tables.Partition;
import dev.ladle.tables.Rewrite;
import dev.ladle.tables.Transaction;
import dev.ladle.tables.manifest.Provenance;
import dev.ladle.tables.manifest.Replay;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Makes a partition's next version from the files that change and copies of the others. */
record PartitionRewrite(Rewrite rewrite, Transaction transaction) {
  void commit(int threads) throws IOException {
    Location out = transaction.partition().files().directory();
    Partition old = transaction.partition().previous().orElse(null);
    Dataset data = rewrite.data();
    String prefix = PartNames.unique();
    List<DataFile> all =
        Tasks.run(
            IntStream.range(0, data.files().size()).boxed().toList(),
            threads,
            i -> carry(data, data.files().get(i), out, data.format().fileName(prefix, i)));
    // One empty file shows readers the schema.
    List<DataFile> files =
        all.stream().anyMatch(file -> file.rows() > 0)
            ? all.stream().filter(file -> file.rows() > 0).toList()
            : all.stream().limit(1).toList();
    for (DataFile file : all) {
      if (!files.contains(file)) {
        out.child(file.name()).delete();
      }
    }
    Dataset rows = rewrite.shape(data, out).only(files);
    if (old == null) {
      transaction.commit(rows, Counts.NONE, rewrite.provenance(), null);
    } else {
      transaction.commit(
          rows, old.manifest().counts(), withKeys(old, out), old.manifest().columnIds());
    }
  }

  /**
   * Another tool's files may differ from those that a manifest could describe, so none is copied.
   */
  private DataFile carry(Dataset rows, DataFile file, Location out, String newName)
      throws IOException {
    if (rows.foreign() || rewrite.touches(file)) {
      return rewrite.write(rows, file, out, newName).file();
    }
    file.in(rows.directory()).copyTo(file.in(out));
    return file;
  }

  private Provenance withKeys(Partition old, Location out) throws IOException {
    Replay replay = rewrite.provenance().replay();
    if (replay == null) {
      return rewrite.provenance();
    }
    List<Replay.Removal> stored = old.removals();
    List<Replay.Removal> removals = new ArrayList<>();
    for (Replay.Removal removal : replay.removals()) {
      Dataset keys = old.keys(removal);
      removals.add(
          stored.contains(removal)
              ? new Replay.Removal(
                  carry(keys, removal.file(), out, removal.file().name()),
                  rewrite.shape(keys, out).schema().columns(),
                  removal.marks())
              : removal);
    }
    return rewrite.provenance().withReplay(replay.withRemovals(removals));
  }
}
