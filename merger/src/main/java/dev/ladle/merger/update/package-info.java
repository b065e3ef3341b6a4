/** UPDATE and DELETE on published partitions. */
@NullMarked
package dev.ladle.merger.update;

import org.jspecify.annotations.NullMarked;
