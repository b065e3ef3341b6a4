/** A catalog that prints Hive statements. */
@NullMarked
package dev.ladle.tables.hive.ddl;

import org.jspecify.annotations.NullMarked;
