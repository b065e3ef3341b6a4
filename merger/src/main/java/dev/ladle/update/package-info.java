/** UPDATE and DELETE on published partitions. */
@NullMarked
package dev.ladle.update;

import org.jspecify.annotations.NullMarked;
