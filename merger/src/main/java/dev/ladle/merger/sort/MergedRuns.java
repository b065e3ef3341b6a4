package dev.ladle.merger.sort;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.BatchLimit;
import dev.ladle.common.run.Closer;
import dev.ladle.merger.edit.LazyBatch;
import java.io.IOException;
import java.util.List;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/** Several runs as one. Rows with one key meet in the order of their runs. */
final class MergedRuns implements SortedReader {
  private record Head(Cursor cursor, int run) {}

  private final Closer closer = new Closer();
  private final PriorityQueue<Head> heads = new PriorityQueue<>(MergedRuns::compare);
  private final OnePerKey output;

  MergedRuns(List<SortedRun> runs, KeyRange range, Ordering ordering) throws IOException {
    output = new OnePerKey(ordering);
    try {
      for (int run = 0; run < runs.size(); run++) {
        Cursor cursor = closer.add(new Cursor(runs.get(run).read(range, ordering), ordering));
        if (!cursor.atEnd()) {
          heads.add(new Head(cursor, run));
        }
      }
    } catch (IOException | RuntimeException e) {
      closer.close();
      throw e;
    }
  }

  private static int compare(Head a, Head b) {
    int order = a.cursor.compareTo(b.cursor.keys(), b.cursor.row());
    return order != 0 ? order : Integer.compare(a.run, b.run);
  }

  @Override
  public @Nullable LazyBatch next() throws IOException {
    Batch rows = output.kept();
    rows.clear();
    while (!heads.isEmpty()) {
      Cursor cursor = heads.element().cursor;
      if (BatchLimit.STEP.fullness(rows) >= 1
          && !output.repeatsLastKey(cursor.keys(), cursor.row())) {
        break;
      }
      Head head = heads.remove();
      output.add(cursor.rows(), cursor.keys(), cursor.row());
      cursor.advance();
      if (!cursor.atEnd()) {
        heads.add(head);
      }
    }
    return rows.isEmpty() ? null : new LazyBatch(rows);
  }

  @Override
  public long collapsed() {
    return output.collapsed();
  }

  @Override
  public void close() throws IOException {
    closer.close();
  }
}
