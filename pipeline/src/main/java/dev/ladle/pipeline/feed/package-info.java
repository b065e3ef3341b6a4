/** The interface of a source of changes, and the change sets that it returns. */
@NullMarked
package dev.ladle.pipeline.feed;

import org.jspecify.annotations.NullMarked;
