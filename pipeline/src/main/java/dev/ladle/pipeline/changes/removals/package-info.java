/** The keys to take out of a snapshot that no source of changes reports. */
@NullMarked
package dev.ladle.pipeline.changes.removals;

import org.jspecify.annotations.NullMarked;
