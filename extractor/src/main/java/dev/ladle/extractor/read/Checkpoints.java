package dev.ladle.extractor.read;

import dev.ladle.extractor.source.ReadPlan;
import java.io.IOException;
import java.util.Optional;

/** Remembers finished tasks, so that a read which was cut short need not repeat them. */
public interface Checkpoints {
  Checkpoints NONE = new None();

  /** Remembers nothing. */
  record None() implements Checkpoints {
    @Override
    public Optional<TaskResult> finished(ReadPlan.Task task) {
      return Optional.empty();
    }

    @Override
    public void record(ReadPlan.Task task, TaskResult result) {}
  }

  Optional<TaskResult> finished(ReadPlan.Task task) throws IOException;

  void record(ReadPlan.Task task, TaskResult result) throws IOException;
}
