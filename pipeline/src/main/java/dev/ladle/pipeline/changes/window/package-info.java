/** Finds changes by a time window on the check columns. */
@NullMarked
package dev.ladle.pipeline.changes.window;

import org.jspecify.annotations.NullMarked;
