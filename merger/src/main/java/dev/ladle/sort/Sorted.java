package dev.ladle.sort;

import java.io.IOException;
import java.util.List;

/**
 * An input that can be read in key order, by range, from any number of threads.
 *
 * @param rows the rows in the runs; reading every range consumes exactly these
 */
public record Sorted(Ordering ordering, List<Run> runs, long rows) {

  public static Sorted empty(Ordering ordering) {
    return new Sorted(ordering, List.of(), 0);
  }

  /** Only what a task for this range needs to know. */
  public Sorted within(KeyRange range) {
    return new Sorted(
        ordering,
        runs.stream()
            .map(run -> run.within(range))
            .filter(run -> !run.segments().isEmpty())
            .toList(),
        rows);
  }

  List<Run.Segment> segments() {
    return runs.stream().flatMap(run -> run.segments().stream()).toList();
  }

  public BlockReader blocks(KeyRange range) throws IOException {
    if (runs.size() != 1) {
      return new MergedRuns(runs, range, ordering);
    }
    Run run = runs.get(0);
    return run.spilled()
        ? new SpillReader(run, range, ordering)
        : new GroupReader(run, range, ordering);
  }

  public Cursor cursor(KeyRange range) throws IOException {
    return new Cursor(blocks(range), ordering);
  }
}
