/** The interface of a source of changes, and the change sets that it returns. */
@NullMarked
package dev.ladle.pipeline.changes;

import org.jspecify.annotations.NullMarked;
