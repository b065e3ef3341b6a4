package dev.ladle.merger.sort;

import java.io.IOException;
import java.util.List;

/**
 * An input that can be read in key order, by range, from any number of threads.
 *
 * @param rows the rows in the runs; reading every range consumes exactly these
 */
public record SortedInput(Ordering ordering, List<SortedRun> runs, long rows) {

  public static SortedInput empty(Ordering ordering) {
    return new SortedInput(ordering, List.of(), 0);
  }

  /** Returns only what a task for this range needs. */
  public SortedInput within(KeyRange range) {
    return new SortedInput(
        ordering,
        runs.stream()
            .map(run -> run.within(range))
            .filter(run -> !run.segments().isEmpty())
            .toList(),
        rows);
  }

  List<SortedRun.Segment> segments() {
    return runs.stream().flatMap(run -> run.segments().stream()).toList();
  }

  public SortedReader batches(KeyRange range) throws IOException {
    if (runs.size() != 1) {
      return new MergedRuns(runs, range, ordering);
    }
    return runs.get(0).read(range, ordering);
  }

  public Cursor cursor(KeyRange range) throws IOException {
    return new Cursor(batches(range), ordering);
  }
}
