/** The types of PostgreSQL, and how it reads values. */
@NullMarked
package dev.ladle.extractor.postgres.types;

import org.jspecify.annotations.NullMarked;
