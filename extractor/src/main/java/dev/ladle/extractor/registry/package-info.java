/** The list of source databases. */
@NullMarked
package dev.ladle.extractor.registry;

import org.jspecify.annotations.NullMarked;
