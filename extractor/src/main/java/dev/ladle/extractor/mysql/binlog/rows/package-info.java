/** Turns the binary log's row images into the values that a SELECT gives. */
@NullMarked
package dev.ladle.extractor.mysql.binlog.rows;

import org.jspecify.annotations.NullMarked;
