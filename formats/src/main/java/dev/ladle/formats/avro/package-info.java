/** Avro container files, through Apache Avro's own library. */
@NullMarked
package dev.ladle.formats.avro;

import org.jspecify.annotations.NullMarked;
