/** One table's run of {@code sync}: plan, read, merge, commit, register and expire. */
@NullMarked
package dev.ladle.pipeline.sync;

import org.jspecify.annotations.NullMarked;
