package dev.ladle.imports;

/**
 * What to read, and how to store it.
 *
 * @param validate whether MySQL counts the rows too, before they are published
 */
public record ImportRequest(
    ImportSource source, Slice slice, Splitting splitting, Encoding encoding, boolean validate) {}
