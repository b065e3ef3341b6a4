package dev.ladle.common.model;

/** Whether a read saw the table at one moment, or each split at its own. */
public enum Consistency {
  ONE_MOMENT,
  PER_SPLIT
}
