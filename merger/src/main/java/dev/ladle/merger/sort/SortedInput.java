package dev.ladle.merger.sort;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.storage.Location;
import java.io.IOException;
import java.util.List;
import java.util.Set;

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

  /** Returns it without the rows of these files. */
  public SortedInput without(Set<Location> files) {
    return files.isEmpty()
        ? this
        : new SortedInput(
            ordering,
            runs.stream()
                .map(
                    run ->
                        new SortedRun(
                            run.schema(),
                            run.format(),
                            run.segments().stream()
                                .filter(segment -> !files.contains(segment.file()))
                                .toList()))
                .toList(),
            rows);
  }

  /** False if it is sure to have no key from the first of these two up to the second. */
  public boolean mayHaveKeyIn(Batch bounds) {
    return runs.stream()
        .flatMap(run -> run.segments().stream())
        .anyMatch(
            segment ->
                segment.bounds().compareRows(1, bounds, 0) >= 0
                    && segment.bounds().compareRows(0, bounds, 1) <= 0);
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
