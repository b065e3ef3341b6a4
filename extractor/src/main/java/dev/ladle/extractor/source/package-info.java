/** The interfaces that every source database implements. */
@NullMarked
package dev.ladle.extractor.source;

import org.jspecify.annotations.NullMarked;
