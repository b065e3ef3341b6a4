/** A subset of SQL's conditions and assignments, evaluated on stored rows. */
@NullMarked
package dev.ladle.merger.condition;

import org.jspecify.annotations.NullMarked;
