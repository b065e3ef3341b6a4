package dev.ladle.cli.sync;

import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * How a command ended for one of its tables.
 *
 * @param differs whether a verification or a gate failed
 * @param summary its entry in the JSON output
 */
record TableOutcome(
    String table,
    @Nullable TableFailure failure,
    boolean differs,
    List<String> lines,
    Object summary,
    Set<Quality> qualities) {
  /** What can be said of the period that a night published. */
  enum Quality {
    EXACT,
    CHECKED,
    MENDED
  }

  TableOutcome(
      String table,
      @Nullable TableFailure failure,
      boolean differs,
      List<String> lines,
      Object summary) {
    this(table, failure, differs, lines, summary, Set.of());
  }

  boolean failed() {
    return failure != null && !failure.isGate();
  }

  boolean blocked() {
    return failure != null && failure.isGate();
  }

  String word() {
    return failed() ? "failed" : blocked() ? "stopped at a gate" : differs ? "differs" : "done";
  }
}
