/** Reads corrections that were saved from a spreadsheet. */
@NullMarked
package dev.ladle.merger.csv;

import org.jspecify.annotations.NullMarked;
