package dev.ladle.sync;

import dev.ladle.partition.Published;
import org.jspecify.annotations.Nullable;

/**
 * A day that a run has published.
 *
 * @param increment null after a first load
 */
public record Day(Night night, @Nullable Published increment, Published snapshot) {}
