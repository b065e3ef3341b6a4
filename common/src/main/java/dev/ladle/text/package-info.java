/** Delimited text as Sqoop writes it. */
@NullMarked
package dev.ladle.text;

import org.jspecify.annotations.NullMarked;
