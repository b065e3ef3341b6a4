/** The commands that work on stored files alone: merge, update, delete and diff. */
@NullMarked
package dev.ladle.pipeline.files;

import org.jspecify.annotations.NullMarked;
