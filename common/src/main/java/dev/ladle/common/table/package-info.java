/** The interfaces of a stored table and of a commit to it. */
@NullMarked
package dev.ladle.common.table;

import org.jspecify.annotations.NullMarked;
