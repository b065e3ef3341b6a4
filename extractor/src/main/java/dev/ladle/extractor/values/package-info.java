/** Turns the values of any database into stored ones. */
@NullMarked
package dev.ladle.extractor.values;

import org.jspecify.annotations.NullMarked;
