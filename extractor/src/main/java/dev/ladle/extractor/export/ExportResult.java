package dev.ladle.extractor.export;

/**
 * What an export did.
 *
 * @param unmatched rows for which there was nothing to update
 * @param rounded values that had more digits than their column keeps
 */
public record ExportResult(long rows, long unmatched, long rounded) {}
