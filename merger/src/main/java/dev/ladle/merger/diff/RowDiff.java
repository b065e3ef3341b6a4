package dev.ladle.merger.diff;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.rows.Vector;
import dev.ladle.common.run.RunContext;
import dev.ladle.common.run.Tasks;
import dev.ladle.common.storage.Location;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.merger.sort.Cursor;
import dev.ladle.merger.sort.KeyRange;
import dev.ladle.merger.sort.KeyRanges;
import dev.ladle.merger.sort.MergeSizing;
import dev.ladle.merger.sort.Ordering;
import dev.ladle.merger.sort.SortedInput;
import dev.ladle.merger.sort.Sorter;
import java.io.IOException;
import java.util.List;
import java.util.function.Supplier;

/**
 * Compares two sets of rows in bounded memory. Rows that repeat count as often as they occur.
 *
 * @param schema the columns to compare, which both sides' widen to
 * @param key the columns that pair the rows; with none, only equal rows are a pair
 */
public record RowDiff(Schema schema, List<String> key, RunContext context, Location scratch) {
  /** Receives the differences in key order. A batch may change once a call returns. */
  public interface Listener {
    /** {@code repeated} says that the new side has the key too, but less often. */
    default void removed(Batch rows, int row, boolean repeated) throws IOException {}

    /** Receives {@code count} rows that both sides have. */
    default void same(Batch rows, int row, int count) throws IOException {}

    default void added(Batch rows, int row) throws IOException {}

    default void changed(Batch old, int oldRow, Batch rows, int row) throws IOException {}
  }

  /** The listeners of consecutive ranges of keys, and how many rows each side has. */
  public record Result<L>(List<L> listeners, long oldRows, long newRows) {}

  /** Returns the key, or all the columns if there is none. */
  public List<String> identity() {
    return key.isEmpty() ? schema.names() : key;
  }

  /** Compares on one thread. */
  public <L extends Listener> Result<L> run(Dataset old, Dataset now, L listener)
      throws IOException {
    return run(old, now, () -> listener, false);
  }

  public <L extends Listener> Result<L> run(
      Dataset old, Dataset now, Supplier<L> listeners, boolean parallel) throws IOException {
    MergeSizing sizing = MergeSizing.of(context.memory());
    scratch.makeDirectories();
    Sorter sorter = new Sorter(context.local(), scratch, sizing);
    Ordering ordering = Ordering.keepingRepeats(schema, identity());
    SortedInput before = sorter.sort(old, ordering).sorted();
    SortedInput after = sorter.sort(now, ordering).sorted();
    List<KeyRange> ranges =
        parallel ? KeyRanges.plan(before, List.of(after), sizing) : List.of(KeyRange.ALL);
    return new Result<>(
        Tasks.run(
            ranges,
            sizing.threads(),
            range -> {
              L listener = listeners.get();
              try (Cursor left = before.within(range).cursor(range);
                  Cursor right = after.within(range).cursor(range)) {
                walk(left, right, listener);
              }
              return listener;
            }),
        before.rows(),
        after.rows());
  }

  private void walk(Cursor old, Cursor now, Listener listener) throws IOException {
    Batch paired = new Batch(old.keys().schema());
    while (!old.atEnd() || !now.atEnd()) {
      int order = old.atEnd() ? 1 : now.atEnd() ? -1 : old.compareTo(now.keys(), now.row());
      if (order < 0) {
        listener.removed(old.rows(), old.row(), !paired.isEmpty() && old.compareTo(paired, 0) == 0);
        old.advance();
      } else if (order > 0) {
        listener.added(now.rows(), now.row());
        now.advance();
      } else {
        int run = Math.min(old.left(), now.left());
        int same = sameRows(old, now, run);
        if (same == 0) {
          listener.changed(old.rows(), old.row(), now.rows(), now.row());
        } else {
          listener.same(now.rows(), now.row(), same);
        }
        int step = Math.max(1, same);
        paired.clear();
        paired.addRow(old.keys(), old.row() + step - 1);
        old.skip(step);
        now.skip(step);
      }
    }
  }

  /**
   * Returns how many of the next rows are equal. Going column by column is several times faster
   * than by row.
   */
  private int sameRows(Cursor old, Cursor now, int most) {
    int same = Math.min(most, 256);
    for (int column = 0; column < schema.size() && same > 0; column++) {
      Vector left = old.rows().column(column);
      Vector right = now.rows().column(column);
      int row = 0;
      while (row < same && left.same(old.row() + row, right, now.row() + row)) {
        row++;
      }
      same = row;
    }
    return same;
  }
}
