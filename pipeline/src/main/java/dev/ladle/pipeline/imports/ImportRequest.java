package dev.ladle.pipeline.imports;

/**
 * What to read, and how to store it.
 *
 * @param validate whether the source counts the rows too, before they are published
 */
public record ImportRequest(
    ImportSource source,
    Slice slice,
    Splitting splitting,
    ValueEncoding encoding,
    boolean validate) {}
