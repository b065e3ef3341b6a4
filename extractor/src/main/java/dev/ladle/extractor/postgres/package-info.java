/** PostgreSQL. It builds on plain JDBC, and replaces what PostgreSQL does better. */
@NullMarked
package dev.ladle.extractor.postgres;

import org.jspecify.annotations.NullMarked;
