/** Reading a table in a log, as the feed, verify, erase and status all do. */
@NullMarked
package dev.ladle.pipeline.logged;

import org.jspecify.annotations.NullMarked;
