/** Copies files into MySQL. */
@NullMarked
package dev.ladle.pipeline.exports;

import org.jspecify.annotations.NullMarked;
