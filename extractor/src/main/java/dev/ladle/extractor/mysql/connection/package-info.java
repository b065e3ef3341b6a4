/** Connections to MySQL, their settings and their failures. */
@NullMarked
package dev.ladle.extractor.mysql.connection;

import org.jspecify.annotations.NullMarked;
