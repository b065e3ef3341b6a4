/** Finds the Hive tables that a synced table is published as, and the files that they declare. */
@NullMarked
package dev.ladle.pipeline.hive;

import org.jspecify.annotations.NullMarked;
