/** How a change set becomes a partition, and the limit on deleted rows. */
@NullMarked
package dev.ladle.pipeline.write;

import org.jspecify.annotations.NullMarked;
