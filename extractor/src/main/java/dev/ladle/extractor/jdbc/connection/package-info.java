/** Connections through any JDBC driver, their dialects and their failures. */
@NullMarked
package dev.ladle.extractor.jdbc.connection;

import org.jspecify.annotations.NullMarked;
