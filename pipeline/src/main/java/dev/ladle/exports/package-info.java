/** Copies files into MySQL. */
@NullMarked
package dev.ladle.exports;

import org.jspecify.annotations.NullMarked;
