/** Sqoop's tools that query or write the database. */
@NullMarked
package dev.ladle.cli.database;

import org.jspecify.annotations.NullMarked;
