/** Connections to MySQL, and what the server says about itself and its tables. */
@NullMarked
package dev.ladle.mysql;

import org.jspecify.annotations.NullMarked;
