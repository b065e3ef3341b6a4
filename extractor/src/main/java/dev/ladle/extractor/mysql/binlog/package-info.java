/** MySQL's binary log as a log of changes. */
@NullMarked
package dev.ladle.extractor.mysql.binlog;

import org.jspecify.annotations.NullMarked;
