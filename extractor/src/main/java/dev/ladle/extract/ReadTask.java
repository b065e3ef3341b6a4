package dev.ladle.extract;

import dev.ladle.mapping.RowMapping;
import dev.ladle.mysql.Database;
import dev.ladle.mysql.Retries;
import dev.ladle.mysql.Session;
import dev.ladle.partition.PartSpec;
import dev.ladle.run.Engine;
import java.io.IOException;
import java.util.Optional;

/** Reads some splits into one file, unless an earlier run has. */
record ReadTask(Database database, ReadPlan.Task splits, Output output, Checkpoints checkpoints)
    implements Engine.Task<TaskResult> {
  /**
   * What the tasks of one read share.
   *
   * @param readers how many run at once, and so share the heap
   * @param rowsPerSecond for each of them; 0 for no limit
   */
  record Output(
      RowMapping mapping, PartSpec spec, String prefix, int readers, double rowsPerSecond) {}

  @Override
  public TaskResult run(Engine.Attempt attempt) throws IOException {
    Optional<TaskResult> earlier = checkpoints.finished(splits);
    if (earlier.isPresent()) {
      attempt.advance(earlier.get().part().file().rows());
      return earlier.get();
    }
    TaskResult result =
        Retries.run(database, attempt.reporter(), session -> read(session, attempt));
    checkpoints.record(splits, result);
    return result;
  }

  TaskResult read(Session session, Engine.Attempt attempt) throws IOException {
    return new TaskReader(
            output.spec,
            output.mapping,
            output.readers,
            TaskReader.Pace.of(attempt, output.rowsPerSecond))
        .read(session, splits, attempt.fileName(output.prefix + splits.number()));
  }

  @Override
  public void unblock() {
    Session.abortInterrupted();
  }
}
