/** Streams MySQL's binary log, and reads the framing of its events. */
@NullMarked
package dev.ladle.extractor.mysql.binlog.events;

import org.jspecify.annotations.NullMarked;
