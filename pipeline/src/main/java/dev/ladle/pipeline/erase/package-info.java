/** Removes people's rows, or the clear values of masked columns, from every stored period. */
@NullMarked
package dev.ladle.pipeline.erase;

import org.jspecify.annotations.NullMarked;
