/** ORC files, through Apache ORC's own library. */
@NullMarked
package dev.ladle.common.format.orc;

import org.jspecify.annotations.NullMarked;
