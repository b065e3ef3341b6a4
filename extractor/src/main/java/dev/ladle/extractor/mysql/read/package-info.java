/** Splits a read of MySQL into statements, and runs them. */
@NullMarked
package dev.ladle.extractor.mysql.read;

import org.jspecify.annotations.NullMarked;
