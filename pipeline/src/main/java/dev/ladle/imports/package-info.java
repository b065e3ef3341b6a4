/** One extraction into one directory, as Sqoop's import does it. */
@NullMarked
package dev.ladle.imports;

import org.jspecify.annotations.NullMarked;
