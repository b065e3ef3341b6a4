/** Folds new rows into a snapshot, one row for each key. */
@NullMarked
package dev.ladle.merger.merge;

import org.jspecify.annotations.NullMarked;
