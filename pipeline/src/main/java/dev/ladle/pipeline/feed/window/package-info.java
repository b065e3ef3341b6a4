/** Finds changes by a time window on the check columns. */
@NullMarked
package dev.ladle.pipeline.feed.window;

import org.jspecify.annotations.NullMarked;
