/** The commands that describe data to Hive. */
@NullMarked
package dev.ladle.cli.hive;

import org.jspecify.annotations.NullMarked;
