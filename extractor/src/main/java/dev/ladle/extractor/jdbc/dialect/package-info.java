/** The databases whose SQL or types depart from the standard. */
@NullMarked
package dev.ladle.extractor.jdbc.dialect;

import org.jspecify.annotations.NullMarked;
