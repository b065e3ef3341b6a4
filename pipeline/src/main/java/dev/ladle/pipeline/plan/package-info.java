/** Decides what a night does. Nothing here reads a file, a server or a clock. */
@NullMarked
package dev.ladle.pipeline.plan;

import org.jspecify.annotations.NullMarked;
