/** Digests of rows that MySQL and Java compute alike, so that equal rows need not travel. */
@NullMarked
package dev.ladle.extractor.mysql.checksum;

import org.jspecify.annotations.NullMarked;
