/** Tables in Apache Iceberg: one commit and one tag for each period. */
@NullMarked
package dev.ladle.tables.iceberg;

import org.jspecify.annotations.NullMarked;
