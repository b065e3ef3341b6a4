/** One extraction into one directory, as Sqoop's import does it. */
@NullMarked
package dev.ladle.pipeline.imports;

import org.jspecify.annotations.NullMarked;
