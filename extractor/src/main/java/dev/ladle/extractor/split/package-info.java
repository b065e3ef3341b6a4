/** Ranges and sizes of splits, for any database. */
@NullMarked
package dev.ladle.extractor.split;

import org.jspecify.annotations.NullMarked;
