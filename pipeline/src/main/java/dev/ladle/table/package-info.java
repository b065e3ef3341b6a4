/** The two ends of a copy: a table in MySQL, and a directory of daily partitions. */
@NullMarked
package dev.ladle.table;

import org.jspecify.annotations.NullMarked;
