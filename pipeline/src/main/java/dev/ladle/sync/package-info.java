/** One table's night: plan it, read, merge, publish, register and tidy. */
@NullMarked
package dev.ladle.sync;

import org.jspecify.annotations.NullMarked;
