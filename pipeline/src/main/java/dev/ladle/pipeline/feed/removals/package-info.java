/** The keys to take out of a snapshot that no source of changes reports. */
@NullMarked
package dev.ladle.pipeline.feed.removals;

import org.jspecify.annotations.NullMarked;
