/** Sqoop's ways with a command line, dealt with before Picocli sees it. */
@NullMarked
package dev.ladle.cli.sqoop;

import org.jspecify.annotations.NullMarked;
