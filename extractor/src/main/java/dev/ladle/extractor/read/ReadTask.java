package dev.ladle.extractor.read;

import dev.ladle.common.run.Engine;
import dev.ladle.common.run.Tasks;
import dev.ladle.extractor.source.ReadPlan;
import dev.ladle.extractor.source.SnapshotExport;
import dev.ladle.extractor.source.SourceDatabase;
import dev.ladle.formats.dataset.PartWriter;
import java.io.IOException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Reads some splits into one file, unless an earlier run has done so.
 *
 * @param readers how many tasks run at once, and so share the heap
 * @param rowsPerSecond this task's limit, or 0 for none
 * @param snapshot the exported snapshot to join
 */
record ReadTask(
    SourceDatabase database,
    ReadPlan.Task splits,
    ReadOutput output,
    int readers,
    double rowsPerSecond,
    Checkpoints checkpoints,
    @Nullable String snapshot)
    implements Engine.Task<TaskResult> {
  @Override
  public TaskResult run(Engine.Attempt attempt) throws IOException {
    Optional<TaskResult> earlier = checkpoints.finished(splits);
    if (earlier.isPresent()) {
      attempt.advance(earlier.get().part().file().rows());
      return earlier.get();
    }
    Tasks.Work<SourceDatabase.Reader, TaskResult> work = reader -> read(reader, attempt);
    TaskResult result =
        snapshot == null
            ? database.read(attempt.reporter(), work)
            : ((SnapshotExport) database).read(snapshot, attempt.reporter(), work);
    checkpoints.record(splits, result);
    return result;
  }

  TaskResult read(SourceDatabase.Reader reader, Engine.Attempt attempt) throws IOException {
    String name = attempt.fileName(output.prefix() + splits.number());
    try (PartWriter out = new PartWriter(output.spec(), name)) {
      return new TaskReader(this, out, attempt).read(reader);
    }
  }

  @Override
  public void unblock() {
    database.abortInterrupted();
  }
}
