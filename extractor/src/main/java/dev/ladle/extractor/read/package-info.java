/** Reads the splits of any source database into files, in parallel. */
@NullMarked
package dev.ladle.extractor.read;

import org.jspecify.annotations.NullMarked;
