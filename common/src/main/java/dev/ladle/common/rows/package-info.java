/** Column types, and rows held as batches of columns. */
@NullMarked
package dev.ladle.common.rows;

import org.jspecify.annotations.NullMarked;
