/** Rewrites stored rows, and copies as bytes whatever stays the same. */
@NullMarked
package dev.ladle.merger.edit;

import org.jspecify.annotations.NullMarked;
