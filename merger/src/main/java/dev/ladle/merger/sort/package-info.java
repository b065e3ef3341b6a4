/** Presents any dataset in key order with one row for each key, in bounded memory. */
@NullMarked
package dev.ladle.merger.sort;

import org.jspecify.annotations.NullMarked;
