/** Compares two datasets by key. */
@NullMarked
package dev.ladle.merger.diff;

import org.jspecify.annotations.NullMarked;
