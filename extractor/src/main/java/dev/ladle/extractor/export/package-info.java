/** The interface through which rows are written into a database. */
@NullMarked
package dev.ladle.extractor.export;

import org.jspecify.annotations.NullMarked;
