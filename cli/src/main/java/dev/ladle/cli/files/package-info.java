/** The commands that go from files to files. */
@NullMarked
package dev.ladle.cli.files;

import org.jspecify.annotations.NullMarked;
