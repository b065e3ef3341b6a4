package dev.ladle.merger.merge;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.rows.Batch;
import dev.ladle.merger.sort.Cursor;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The new sides of a merge, walked together one key at a time. */
final class InputCursor {
  private final Cursor[] inputs;
  private final boolean[] holdsKey;
  private @Nullable Cursor lowest;

  InputCursor(List<Cursor> inputs) {
    this.inputs = inputs.toArray(Cursor[]::new);
    this.holdsKey = new boolean[inputs.size()];
    findLowest();
  }

  boolean atEnd() {
    return lowest == null;
  }

  /** Orders the current key against another. After the end, it is above all. */
  int compareTo(Batch keys, int row) {
    return lowest == null ? 1 : lowest.compareTo(keys, row);
  }

  /** Returns where the current key is, or belongs, among sorted keys. */
  int findIn(Batch keys, int from) {
    Cursor current = requireNonNull(lowest);
    return keys.firstAtOrAfter(from, keys.size(), current.keys(), current.row());
  }

  /** Returns the input's row for the current key, if it has one. */
  @Nullable Cursor row(int input) {
    return holdsKey[input] ? inputs[input] : null;
  }

  void advance() throws IOException {
    for (int i = 0; i < inputs.length; i++) {
      if (holdsKey[i]) {
        inputs[i].advance();
      }
    }
    findLowest();
  }

  private void findLowest() {
    lowest = null;
    for (int i = 0; i < inputs.length; i++) {
      int order = inputs[i].atEnd() ? -1 : compareTo(inputs[i].keys(), inputs[i].row());
      if (order > 0) {
        lowest = inputs[i];
        Arrays.fill(holdsKey, 0, i, false);
      }
      holdsKey[i] = order >= 0;
    }
  }
}
