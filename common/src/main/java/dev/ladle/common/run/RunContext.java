package dev.ladle.common.run;

import java.io.IOException;
import java.time.Clock;
import java.util.List;

/** Where one table's tasks run, how much they may use, where they report, and what time it is. */
public record RunContext(Engine engine, MemoryBudget memory, Reporter reporter, Clock clock) {
  /** Returns a context that may use the whole machine. */
  public static RunContext of(Engine engine, Reporter reporter) {
    return new RunContext(engine, MemoryBudget.ofThisMachine(), reporter, Clock.systemUTC());
  }

  /** Returns a context whose tasks run here, one after another. */
  public static RunContext serial(Reporter reporter) {
    RunContext all = of(Engine.THREADS, reporter);
    return all.sharedBy(all.threads());
  }

  public boolean isLocal() {
    return engine.equals(Engine.THREADS);
  }

  public RunContext sharedBy(int tables) {
    return new RunContext(engine, memory.sharedBy(tables), reporter, clock);
  }

  /**
   * Returns this context for tasks that must stay in this process, such as those on local files.
   */
  public RunContext local() {
    return new RunContext(Engine.THREADS, memory, reporter, clock);
  }

  public RunContext reportingTo(Reporter other) {
    return new RunContext(engine, memory, other, clock);
  }

  public int threads() {
    return memory.threads();
  }

  public Engine.Attempt attempt(Reporter.Progress progress) {
    return new Engine.Attempt("", progress, reporter, memory);
  }

  /** Runs tasks as one reported phase, and returns their results in order. */
  public <R> List<R> run(String phase, long rows, List<? extends Engine.Task<R>> tasks, int atOnce)
      throws IOException {
    try (Reporter.Progress progress = reporter.progress(phase, rows)) {
      return engine.run(tasks, atOnce, attempt(progress));
    }
  }
}
