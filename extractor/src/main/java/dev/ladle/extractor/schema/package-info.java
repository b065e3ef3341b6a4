/** Descriptions of source tables, columns and selections, for any database. */
@NullMarked
package dev.ladle.extractor.schema;

import org.jspecify.annotations.NullMarked;
