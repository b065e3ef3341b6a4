/** Sqoop's import tools, in Sqoop's spelling. */
@NullMarked
package dev.ladle.cli.imports;

import org.jspecify.annotations.NullMarked;
