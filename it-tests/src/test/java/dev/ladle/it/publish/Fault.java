package dev.ladle.it.publish;

import dev.ladle.common.storage.Lock;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Counts the steps that a run takes on a real file system, and spoils one of them. */
final class Fault {
  enum Kind {
    /** The step fails and has no effect. */
    FAILS,
    /** The step takes effect, but its answer is lost. */
    FAILS_LATE,
    /** Neither this step nor any later one happens, as after {@code kill -9}. */
    DIES,
    /** The run sleeps before the step until its locks are lost and another run has finished. */
    SLEEPS
  }

  interface Step<T> {
    T run() throws IOException;
  }

  interface Action {
    void run() throws IOException;
  }

  private final Kind kind;
  private final int spoiled;
  private final List<String> steps = new ArrayList<>();
  private final List<Lock> locks = new ArrayList<>();
  private Action meanwhile;

  Fault(Kind kind, int spoiled) {
    this.kind = kind;
    this.spoiled = spoiled;
  }

  static Fault sleeping(int step, Action meanwhile) {
    Fault fault = new Fault(Kind.SLEEPS, step);
    fault.meanwhile = meanwhile;
    return fault;
  }

  /** Notes a lock that a sleeper loses. */
  void took(Lock lock) {
    locks.add(lock);
  }

  List<String> steps() {
    return steps;
  }

  <T> T get(String name, Step<T> step) throws IOException {
    int number;
    synchronized (steps) {
      number = steps.size();
      steps.add(name);
    }
    if (number == spoiled && kind == Kind.SLEEPS) {
      for (Lock lock : locks) {
        lock.close();
      }
      meanwhile.run();
      return step.run();
    }
    if (number == spoiled && kind == Kind.FAILS_LATE) {
      // Whatever the step opened, the run never learns of.
      if (step.run() instanceof Closeable opened) {
        opened.close();
      }
    }
    if (number == spoiled || (number > spoiled && kind == Kind.DIES)) {
      throw new IOException("injected fault");
    }
    return step.run();
  }

  void run(String name, Action action) throws IOException {
    get(
        name,
        () -> {
          action.run();
          return name;
        });
  }
}
