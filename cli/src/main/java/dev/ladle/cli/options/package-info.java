/** Groups of options that several commands share. */
@NullMarked
package dev.ladle.cli.options;

import org.jspecify.annotations.NullMarked;
