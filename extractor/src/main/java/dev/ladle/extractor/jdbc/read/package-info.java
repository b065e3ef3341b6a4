/** Describes, splits and reads tables in standard SQL. */
@NullMarked
package dev.ladle.extractor.jdbc.read;

import org.jspecify.annotations.NullMarked;
