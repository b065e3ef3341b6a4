/** The interface of a catalog, Hive tables as plain values, and the code that registers data. */
@NullMarked
package dev.ladle.tables.hive;

import org.jspecify.annotations.NullMarked;
