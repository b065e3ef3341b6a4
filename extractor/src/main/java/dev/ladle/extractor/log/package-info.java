/** A server's log of committed changes, as any database could offer it. */
@NullMarked
package dev.ladle.extractor.log;

import org.jspecify.annotations.NullMarked;
