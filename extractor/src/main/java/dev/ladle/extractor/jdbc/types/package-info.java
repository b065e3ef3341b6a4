/** What each JDBC type becomes, and how its values get there. */
@NullMarked
package dev.ladle.extractor.jdbc.types;

import org.jspecify.annotations.NullMarked;
