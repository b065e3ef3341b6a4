package dev.ladle.common.run;

import java.io.IOException;
import java.util.List;

/** Runs a plan's tasks: on threads here, or on a cluster. */
public interface Engine {
  Engine THREADS = new Threads();

  /** Independent, repeatable work. It is a record of plain values, so that it can travel. */
  interface Task<R> {
    R run(Attempt attempt) throws IOException;

    /**
     * Unblocks whatever an interrupt does not. It is called after the task's thread is interrupted.
     */
    default void unblock() {}
  }

  /**
   * One try at a task.
   *
   * @param suffix sets its files apart from those of other tries
   */
  record Attempt(
      String suffix, Reporter.Progress progress, Reporter reporter, MemoryBudget memory) {

    public String fileName(String name) {
      // The file is hidden, so that a failed attempt's output is never read as data.
      return suffix.isEmpty() || name.startsWith(".") ? name + suffix : "." + name + suffix;
    }

    public void advance(long rows) {
      progress.advance(rows);
    }
  }

  /**
   * Returns the results in the tasks' order, or the first failure. Tasks report to {@code here}.
   */
  <R> List<R> run(List<? extends Task<R>> tasks, int atOnce, Attempt here) throws IOException;

  /** Runs tasks in this process. */
  record Threads() implements Engine {

    @Override
    public <R> List<R> run(List<? extends Task<R>> tasks, int atOnce, Attempt here)
        throws IOException {
      return Tasks.run(tasks, atOnce, task -> task.run(here), () -> tasks.forEach(Task::unblock));
    }
  }
}
