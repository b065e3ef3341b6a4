package dev.ladle.run;

import java.io.IOException;
import java.util.List;

/** Runs a plan's tasks: on threads here, or on a cluster. */
public interface Engine {
  /** Independent, repeatable work. It is a record of plain values, so that it can travel. */
  interface Task<R> {
    R run(Attempt attempt) throws IOException;

    /** Called after a task's thread is interrupted, to unblock what an interrupt does not. */
    default void unblock() {}
  }

  /**
   * One try at a task.
   *
   * @param suffix sets its files apart from those of other tries
   */
  record Attempt(String suffix, Reporter.Progress progress, Reporter reporter) {
    public static Attempt only(Reporter.Progress progress, Reporter reporter) {
      return new Attempt("", progress, reporter);
    }

    public String fileName(String name) {
      // Hidden, so that the file of a try that lost can never be taken for data.
      return suffix.isEmpty() || name.startsWith(".") ? name + suffix : "." + name + suffix;
    }

    public void advance(long rows) {
      progress.advance(rows);
    }
  }

  /** How many tasks that only compute can usefully run at once. */
  int slots();

  /**
   * Returns the results in the tasks' order, or the first failure. Tasks report to {@code here}.
   */
  <R> List<R> run(List<? extends Task<R>> tasks, int atOnce, Attempt here) throws IOException;

  /** Runs tasks in this process. */
  record Threads(int slots) implements Engine {
    private static final long HEAP_PER_THREAD = 160 << 20;

    public static Threads ofThisMachine() {
      Runtime runtime = Runtime.getRuntime();
      return new Threads(
          (int)
              Math.max(
                  1,
                  Math.min(
                      Math.min(8, runtime.availableProcessors()),
                      runtime.maxMemory() / HEAP_PER_THREAD)));
    }

    @Override
    public <R> List<R> run(List<? extends Task<R>> tasks, int atOnce, Attempt here)
        throws IOException {
      return Tasks.run(tasks, atOnce, task -> task.run(here), () -> tasks.forEach(Task::unblock));
    }
  }
}
