/** Conditions on check columns in standard SQL. */
@NullMarked
package dev.ladle.extractor.jdbc.window;

import org.jspecify.annotations.NullMarked;
