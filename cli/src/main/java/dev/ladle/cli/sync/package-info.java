/** The commands that keep, check and report on a warehouse. */
@NullMarked
package dev.ladle.cli.sync;

import org.jspecify.annotations.NullMarked;
