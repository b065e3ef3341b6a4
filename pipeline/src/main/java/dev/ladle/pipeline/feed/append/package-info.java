/** The feed of an append table: rows by the time at which they were made, or by a growing id. */
@NullMarked
package dev.ladle.pipeline.feed.append;

import org.jspecify.annotations.NullMarked;
