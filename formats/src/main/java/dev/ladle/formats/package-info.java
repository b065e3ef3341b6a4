/** The interface that every file format implements, and the settings that formats share. */
@NullMarked
package dev.ladle.formats;

import org.jspecify.annotations.NullMarked;
