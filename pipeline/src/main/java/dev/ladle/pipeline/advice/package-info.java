/** Looks a database over, and says how each table could be copied. */
@NullMarked
package dev.ladle.pipeline.advice;

import org.jspecify.annotations.NullMarked;
