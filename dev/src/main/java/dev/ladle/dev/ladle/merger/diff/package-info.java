/** Compares two sets of rows. */
@NullMarked
package dev.ladle.dev.ladle.merger.diff;

import org.jspecify.annotations.NullMarked;
