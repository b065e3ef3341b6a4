/** Writes rows into MySQL. */
@NullMarked
package dev.ladle.extractor.mysql.export;

import org.jspecify.annotations.NullMarked;
