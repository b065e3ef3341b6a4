package dev.ladle.merge;

/** What became of one key. */
enum Outcome {
  /** It had no row and has none. */
  ABSENT("unchanged"),
  UNCHANGED("unchanged"),
  INSERTED("inserted"),
  UPDATED("updated"),
  MARKED("deleted"),
  STILL_MARKED("deleted"),
  UPDATED_WHILE_MARKED("deleted"),
  REMOVED("deleted");

  private final String label;

  Outcome(String label) {
    this.label = label;
  }

  /** What a change column says. */
  String label() {
    return label;
  }

  boolean changesRow() {
    return this != ABSENT && this != UNCHANGED && this != STILL_MARKED;
  }
}
