/** Avro container files, through Apache Avro's own library. */
@NullMarked
package dev.ladle.common.format.avro;

import org.jspecify.annotations.NullMarked;
