/** Finds changes in the source's own log. */
@NullMarked
package dev.ladle.pipeline.feed.log;

import org.jspecify.annotations.NullMarked;
