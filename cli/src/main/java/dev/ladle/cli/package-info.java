/** The entry point: finds the command, runs it, and turns its end into output and an exit code. */
@NullMarked
package dev.ladle.cli;

import org.jspecify.annotations.NullMarked;
