/** What the exporters of all databases share. */
@NullMarked
package dev.ladle.extractor.write;

import org.jspecify.annotations.NullMarked;
