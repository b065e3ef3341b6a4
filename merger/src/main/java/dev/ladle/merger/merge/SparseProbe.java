package dev.ladle.merger.merge;

import dev.ladle.common.model.MergeRules;
import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.Key;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.rows.Vector;
import dev.ladle.formats.dataset.DataFile;
import dev.ladle.merger.sort.Cursor;
import dev.ladle.merger.sort.SortedInput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the few rows of a row group that a plain merge changes. Such a merge needs no old value,
 * only to know that one differs, so columns are decoded just until each row has shown a difference.
 */
final class SparseProbe {
  private static final int ROWS_PER_CHANGE = 16;

  /**
   * The live rows whose keys an input has.
   *
   * @param rows NULL in the columns that were not decoded
   * @param positions where each lies in its row group
   * @param changed those that an input removes or has otherwise
   */
  record Matches(Batch rows, List<Integer> positions, BitSet changed) {
    BitSet unchanged() {
      BitSet others = (BitSet) changed.clone();
      others.flip(0, positions.size());
      return others;
    }

    BitSet changedInGroup() {
      BitSet found = new BitSet();
      changed.stream().forEach(row -> found.set(positions.get(row)));
      return found;
    }
  }

  private final MergePlan plan;
  private final Key key;

  /** The columns outside the key. Those that have shown a difference most recently come first. */
  private final List<Integer> order = new ArrayList<>();

  SparseProbe(MergePlan plan, Key key) {
    this.plan = plan;
    this.key = key;
    Schema schema = plan.schema();
    // A stamp changes with every row, and text costs the most to decode.
    IntStream.range(0, schema.size())
        .map(i -> schema.size() - 1 - i)
        .filter(i -> key.schema().indexOf(schema.name(i)) < 0)
        .boxed()
        .sorted(Comparator.comparing(i -> schema.type(i).holdsBytes()))
        .forEach(order::add);
  }

  static boolean suits(MergePlan plan, List<SortedInput> inputs, DataFile file) {
    return plan.rules().equals(MergeRules.PLAIN)
        && plan.spec().orderBy() == null
        && plan.spec().insertsNew()
        && Set.of(MergeInput.Role.TABLE_ROWS, MergeInput.Role.DELETE_KEYS).containsAll(plan.roles())
        && inputs.stream().mapToLong(SortedInput::rows).sum() * ROWS_PER_CHANGE
            <= file.storedRows();
  }

  Matches find(IntFunction<Vector> columns, BitSet deleted, InputCursor changes)
      throws IOException {
    Schema schema = plan.schema();
    Batch keys = key.of(columns);
    Batch old = new Batch(schema);
    Batch incoming = new Batch(schema);
    List<Integer> positions = new ArrayList<>();
    List<Integer> undecided = new ArrayList<>();
    BitSet changed = new BitSet();
    for (int row = 0; changes.compareTo(keys, keys.size() - 1) <= 0; changes.advance()) {
      row = changes.findIn(keys, row);
      if (changes.compareTo(keys, row) == 0 && !deleted.get(row)) {
        Cursor last = lastRow(changes);
        if (last == null) {
          changed.set(positions.size());
        } else {
          incoming.addRow(last.rows(), last.row());
          undecided.add(positions.size());
        }
        positions.add(row);
      }
    }
    for (int i = 0; i < key.schema().size(); i++) {
      pick(keys.column(i), positions, old.column(schema.indexOf(key.schema().name(i))));
    }
    for (Integer column : List.copyOf(order)) {
      int before = changed.cardinality();
      if (before == positions.size()) {
        positions.forEach(row -> old.column(column).addNull());
        continue;
      }
      pick(columns.apply(column), positions, old.column(column));
      for (int i = 0; i < undecided.size(); i++) {
        if (!old.column(column).same(undecided.get(i), incoming.column(column), i)) {
          changed.set(undecided.get(i));
        }
      }
      if (changed.cardinality() > before) {
        order.remove(column);
        order.add(0, column);
      }
    }
    return new Matches(old, positions, changed);
  }

  /** Returns the row that the current key is left with, or null if it is removed. */
  private @Nullable Cursor lastRow(InputCursor changes) {
    int input = plan.roles().size() - 1;
    while (changes.row(input) == null) {
      input--;
    }
    return plan.roles().get(input).hasRows() ? changes.row(input) : null;
  }

  private static void pick(Vector values, List<Integer> positions, Vector into) {
    positions.forEach(row -> into.addFrom(values, row));
  }
}
