/** What each MySQL type becomes, and how its values get there. */
@NullMarked
package dev.ladle.mapping;

import org.jspecify.annotations.NullMarked;
