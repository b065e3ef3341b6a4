package dev.ladle.merge;

import static java.util.Objects.requireNonNull;

import dev.ladle.rows.Batch;
import dev.ladle.sort.Cursor;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The new sides of a merge, walked together one key at a time. */
final class Changes {
  private final Cursor[] layers;
  private final boolean[] holdsKey;
  private @Nullable Cursor lowest;

  Changes(List<Cursor> layers) {
    this.layers = layers.toArray(Cursor[]::new);
    this.holdsKey = new boolean[layers.size()];
    findLowest();
  }

  boolean atEnd() {
    return lowest == null;
  }

  /** Orders the current key against another. After the end, it is above all. */
  int compareTo(Batch keys, int row) {
    return lowest == null ? 1 : lowest.compareTo(keys, row);
  }

  /** Where the current key is, or belongs, among sorted keys. */
  int findIn(Batch keys, int from) {
    Cursor current = requireNonNull(lowest);
    return keys.firstAtOrAfter(from, keys.size(), current.keys(), current.row());
  }

  /** The layer's row for the current key, if it has one. */
  @Nullable Cursor row(int layer) {
    return holdsKey[layer] ? layers[layer] : null;
  }

  void advance() throws IOException {
    for (int i = 0; i < layers.length; i++) {
      if (holdsKey[i]) {
        layers[i].advance();
      }
    }
    findLowest();
  }

  private void findLowest() {
    lowest = null;
    for (int i = 0; i < layers.length; i++) {
      int order = layers[i].atEnd() ? -1 : compareTo(layers[i].keys(), layers[i].row());
      if (order > 0) {
        lowest = layers[i];
        Arrays.fill(holdsKey, 0, i, false);
      }
      holdsKey[i] = order >= 0;
    }
  }
}
