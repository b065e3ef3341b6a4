package dev.ladle.tables;

import java.util.List;

/**
 * What a table holds beside its periods, and so may hold their former rows.
 *
 * @param own what Ladle has left, and {@link Table#rewrite} or the table's lock removes
 * @param foreign what Ladle did not make or does not know, and leaves alone
 */
public record Remains(List<String> own, List<String> foreign) {}
