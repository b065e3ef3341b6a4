/** Delimited text as Sqoop writes it. */
@NullMarked
package dev.ladle.formats.text;

import org.jspecify.annotations.NullMarked;
