/** The records in a partition's manifest, which describe its files and how they were made. */
@NullMarked
package dev.ladle.tables.manifest;

import org.jspecify.annotations.NullMarked;
