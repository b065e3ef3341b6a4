/** ORC files, through Apache ORC's own library. */
@NullMarked
package dev.ladle.formats.orc;

import org.jspecify.annotations.NullMarked;
