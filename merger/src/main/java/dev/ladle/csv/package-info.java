/** Reads corrections that were saved from a spreadsheet. */
@NullMarked
package dev.ladle.csv;

import org.jspecify.annotations.NullMarked;
