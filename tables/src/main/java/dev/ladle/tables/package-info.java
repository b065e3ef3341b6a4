/** The interfaces of a stored table and of a commit to it. */
@NullMarked
package dev.ladle.tables;

import org.jspecify.annotations.NullMarked;
