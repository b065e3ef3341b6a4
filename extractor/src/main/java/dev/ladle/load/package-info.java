/** Writes rows into MySQL. */
@NullMarked
package dev.ladle.load;

import org.jspecify.annotations.NullMarked;
