package dev.ladle.merger.merge;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.run.Engine;
import dev.ladle.common.run.Tasks;
import dev.ladle.common.storage.Location;
import dev.ladle.formats.RowGroup;
import dev.ladle.formats.RowGroupFile;
import dev.ladle.formats.dataset.Counts;
import dev.ladle.formats.dataset.DataFile;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.Part;
import java.io.IOException;
import java.util.Map;

/**
 * Takes over a file of the old side in whose range no input has a key, without writing it again.
 *
 * @param data has just that file
 * @param bounds its first key and its last
 */
record KeepFileTask(Dataset data, Batch bounds, Location directory, String fileName)
    implements Engine.Task<MergeTask.Result> {
  @Override
  public MergeTask.Result run(Engine.Attempt attempt) throws IOException {
    DataFile file = data.files().get(0);
    // A disk may have spoiled the bytes since. An object store checks its own.
    if (directory.renamesAtomically()) {
      try (RowGroupFile in = data.openGroups(file)) {
        for (RowGroup group : in.groups()) {
          Tasks.checkNotStopped();
          group.verify();
        }
      }
    }
    String name = attempt.fileName(fileName);
    file.in(data.directory()).shareWith(directory.child(name));
    attempt.advance(file.rows());
    return new MergeTask.Result(
        new Part(file.renamed(name), bounds, Map.of()),
        Counts.NONE,
        file.rows(),
        file.rows(),
        file.rows());
  }
}
