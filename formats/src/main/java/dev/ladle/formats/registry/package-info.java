/** The list of file formats, and how a file's format is detected. */
@NullMarked
package dev.ladle.formats.registry;

import org.jspecify.annotations.NullMarked;
