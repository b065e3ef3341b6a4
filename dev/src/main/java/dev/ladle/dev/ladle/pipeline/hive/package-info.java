/** Finds the Hive tables of a source table, and their files. */
@NullMarked
package dev.ladle.dev.ladle.pipeline.hive;

import org.jspecify.annotations.NullMarked;
