package dev.ladle.extractor.schema;

/** What an ALTER of a column's type means for the values already stored. */
public enum TypeChange {
  /** Every stored value is still right. */
  WIDENED,
  /** The new type holds every value, but may print it differently. */
  RESTATED,
  NARROWED
}
