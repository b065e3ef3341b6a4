/** The interface that every file format implements, and the settings that formats share. */
@NullMarked
package dev.ladle.common.format;

import org.jspecify.annotations.NullMarked;
