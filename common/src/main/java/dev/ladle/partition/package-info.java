/** Partitions: data files with a manifest, which appear whole or not at all. */
@NullMarked
package dev.ladle.partition;

import org.jspecify.annotations.NullMarked;
