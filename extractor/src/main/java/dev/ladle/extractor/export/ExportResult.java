package dev.ladle.extractor.export;

/**
 * What an export did.
 *
 * @param unmatched rows for which there was nothing to update
 * @param rounded values that had more digits than their column keeps
 */
public record ExportResult(long rows, long unmatched, long rounded, long bytes) {
  public ExportResult(long rows, long unmatched, long rounded) {
    this(rows, unmatched, rounded, 0);
  }

  /** Adds the size of the files. */
  public ExportResult withBytes(long size) {
    return new ExportResult(rows, unmatched, rounded, size);
  }
}
