/** Any database through plain JDBC. */
@NullMarked
package dev.ladle.extractor.jdbc;

import org.jspecify.annotations.NullMarked;
