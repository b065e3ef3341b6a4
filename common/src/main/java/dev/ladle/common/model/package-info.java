/** Values that readers, merges and stored tables all speak of. */
@NullMarked
package dev.ladle.common.model;

import org.jspecify.annotations.NullMarked;
