package dev.ladle.merger.merge;

/** What became of one key. */
enum RowOutcome {
  /** The key had no row, and still has none. */
  ABSENT("unchanged"),
  UNCHANGED("unchanged"),
  INSERTED("inserted"),
  UPDATED("updated"),
  MARKED("deleted"),
  STILL_MARKED("deleted"),
  UPDATED_WHILE_MARKED("deleted"),
  REMOVED("deleted");

  private final String label;

  RowOutcome(String label) {
    this.label = label;
  }

  String label() {
    return label;
  }

  boolean changesRow() {
    return this != ABSENT && this != UNCHANGED && this != STILL_MARKED;
  }
}
