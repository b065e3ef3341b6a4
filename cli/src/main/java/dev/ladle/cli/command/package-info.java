/** What every command is made of. */
@NullMarked
package dev.ladle.cli.command;

import org.jspecify.annotations.NullMarked;
