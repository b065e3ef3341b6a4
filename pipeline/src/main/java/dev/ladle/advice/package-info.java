/** Looks a database over, and says how each table could be copied. */
@NullMarked
package dev.ladle.advice;

import org.jspecify.annotations.NullMarked;
