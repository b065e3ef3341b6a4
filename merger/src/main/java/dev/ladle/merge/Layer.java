package dev.ladle.merge;

import dev.ladle.partition.Dataset;

/** One new side of a merge. */
public record Layer(Dataset data, Role role) {
  /** What the layer says about its keys. */
  public enum Role {
    /** These are their rows. A column that it lacks keeps its value. */
    ROWS,
    /** The same, straight from MySQL: no key may repeat, and a column that it lacks was dropped. */
    TABLE_ROWS,
    DELETE_KEYS,
    MARK_KEYS,
    /** As {@link #ROWS}, from a CSV file. Correcting a row that has gone does not bring it back. */
    CORRECTIONS;

    boolean hasRows() {
      return this != DELETE_KEYS && this != MARK_KEYS;
    }
  }
}
