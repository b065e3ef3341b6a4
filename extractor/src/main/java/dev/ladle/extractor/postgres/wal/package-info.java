/** Reads PostgreSQL's log by logical decoding, with its own {@code pgoutput}. */
@NullMarked
package dev.ladle.extractor.postgres.wal;

import org.jspecify.annotations.NullMarked;
