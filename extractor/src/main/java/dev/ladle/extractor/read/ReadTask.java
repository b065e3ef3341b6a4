package dev.ladle.extractor.read;

import dev.ladle.common.dataset.PartWriter;
import dev.ladle.common.run.Engine;
import dev.ladle.extractor.source.ReadPlan;
import dev.ladle.extractor.source.SourceDatabase;
import java.io.IOException;
import java.util.Optional;

/**
 * Reads some splits into one file, unless an earlier run has done so.
 *
 * @param readers how many tasks run at once, and so share the heap
 * @param rowsPerSecond this task's limit, or 0 for none
 */
record ReadTask(
    SourceDatabase database,
    ReadPlan.Task splits,
    ReadOutput output,
    int readers,
    double rowsPerSecond,
    Checkpoints checkpoints)
    implements Engine.Task<TaskResult> {
  @Override
  public TaskResult run(Engine.Attempt attempt) throws IOException {
    Optional<TaskResult> earlier = checkpoints.finished(splits);
    if (earlier.isPresent()) {
      attempt.advance(earlier.get().part().file().rows());
      return earlier.get();
    }
    TaskResult result = database.read(attempt.reporter(), reader -> read(reader, attempt));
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
