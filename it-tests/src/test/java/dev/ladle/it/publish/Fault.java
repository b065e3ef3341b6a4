package dev.ladle.it.publish;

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
    DIES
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

  Fault(Kind kind, int spoiled) {
    this.kind = kind;
    this.spoiled = spoiled;
  }

  List<String> steps() {
    return steps;
  }

  <T> T get(String name, Step<T> step) throws IOException {
    int number = steps.size();
    steps.add(name);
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
