/** A source table with its shards and servers, and its latest snapshot. */
@NullMarked
package dev.ladle.pipeline.source;

import org.jspecify.annotations.NullMarked;
