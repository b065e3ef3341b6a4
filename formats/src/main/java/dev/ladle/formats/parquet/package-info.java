/**
 * Parquet files. Ladle's own pages are encoded and decoded a column at a time, over parquet-java's
 * file writer; files from other writers are read by parquet-java alone.
 */
@NullMarked
package dev.ladle.formats.parquet;

import org.jspecify.annotations.NullMarked;
