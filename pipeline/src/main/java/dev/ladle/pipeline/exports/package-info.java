/** Copies files into the source. */
@NullMarked
package dev.ladle.pipeline.exports;

import org.jspecify.annotations.NullMarked;
