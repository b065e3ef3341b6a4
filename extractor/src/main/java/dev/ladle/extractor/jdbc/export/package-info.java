/** Writes rows in standard SQL. */
@NullMarked
package dev.ladle.extractor.jdbc.export;

import org.jspecify.annotations.NullMarked;
