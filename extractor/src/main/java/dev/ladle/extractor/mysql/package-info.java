/** MySQL and MariaDB. Only this package and those below it write MySQL's SQL. */
@NullMarked
package dev.ladle.extractor.mysql;

import org.jspecify.annotations.NullMarked;
