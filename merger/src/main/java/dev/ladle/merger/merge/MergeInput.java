package dev.ladle.merger.merge;

import dev.ladle.common.model.WhenMissing;
import dev.ladle.formats.dataset.Dataset;

/** One new side of a merge. */
public record MergeInput(Dataset data, Role role) {
  /** What the input says about its keys. */
  public enum Role {
    /** The input holds rows. A column that it lacks keeps its old value. */
    ROWS,
    /**
     * The input holds rows read from the source. No key may repeat, and a column that it lacks was
     * dropped.
     */
    TABLE_ROWS,
    DELETE_KEYS,
    MARK_KEYS,
    /**
     * The input holds rows from a CSV file. Correcting a row that is marked as gone leaves it
     * marked.
     */
    CORRECTIONS;

    /** Returns the role of keys that are gone from the source, under this policy. */
    public static Role ofKeys(WhenMissing policy) {
      return policy == WhenMissing.MARK ? MARK_KEYS : DELETE_KEYS;
    }

    boolean hasRows() {
      return this != DELETE_KEYS && this != MARK_KEYS;
    }
  }
}
