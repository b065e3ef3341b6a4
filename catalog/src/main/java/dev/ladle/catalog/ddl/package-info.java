/** A catalog that prints Hive statements. */
@NullMarked
package dev.ladle.catalog.ddl;

import org.jspecify.annotations.NullMarked;
