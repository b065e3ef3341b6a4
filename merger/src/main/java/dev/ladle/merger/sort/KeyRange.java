package dev.ladle.merger.sort;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.Key;
import org.jspecify.annotations.Nullable;

/**
 * The keys from one up to, but not including, another. Each is a batch's first row; null is open.
 */
public record KeyRange(@Nullable Batch from, @Nullable Batch to) {
  public static final KeyRange ALL = new KeyRange(null, null);

  boolean overlaps(Batch bounds) {
    return (from == null || bounds.compareRows(1, from, 0) >= 0)
        && (to == null || bounds.compareRows(0, to, 0) < 0);
  }

  boolean encloses(Batch bounds) {
    return (from == null || bounds.compareRows(0, from, 0) >= 0)
        && (to == null || bounds.compareRows(1, to, 0) < 0);
  }

  /** Returns those of the sorted rows that lie in this range. */
  Batch clip(Batch rows, Key key) {
    Batch keys = key.of(rows);
    int start = startIn(keys);
    int end = endIn(keys);
    return end - start == rows.size() ? rows : rows.copy(start, end);
  }

  int startIn(Batch sortedKeys) {
    return from == null ? 0 : sortedKeys.firstAtOrAfter(0, sortedKeys.size(), from, 0);
  }

  int endIn(Batch sortedKeys) {
    return to == null ? sortedKeys.size() : sortedKeys.firstAtOrAfter(0, sortedKeys.size(), to, 0);
  }
}
