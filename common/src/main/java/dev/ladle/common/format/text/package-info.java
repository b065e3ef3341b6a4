/** Delimited text as Sqoop writes it. */
@NullMarked
package dev.ladle.common.format.text;

import org.jspecify.annotations.NullMarked;
