/** Opens a path as the kind of table that lies there. */
@NullMarked
package dev.ladle.tables.registry;

import org.jspecify.annotations.NullMarked;
