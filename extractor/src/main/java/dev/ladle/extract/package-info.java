/** Chooses the rows to read, cuts them into splits and reads them into files. */
@NullMarked
package dev.ladle.extract;

import org.jspecify.annotations.NullMarked;
