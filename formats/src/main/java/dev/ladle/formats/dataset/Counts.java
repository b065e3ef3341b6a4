package dev.ladle.formats.dataset;

/**
 * What a run did. Each row read was inserted, updated or left unchanged.
 *
 * @param deleted rows removed or marked as gone
 * @param invalidDates zero or impossible dates that became NULL
 */
public record Counts(
    long read, long inserted, long updated, long unchanged, long deleted, long invalidDates) {
  public static final Counts NONE = new Counts(0, 0, 0, 0, 0, 0);

  public Counts plus(Counts other) {
    return new Counts(
        read + other.read,
        inserted + other.inserted,
        updated + other.updated,
        unchanged + other.unchanged,
        deleted + other.deleted,
        invalidDates + other.invalidDates);
  }
}
