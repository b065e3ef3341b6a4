/** What MySQL says about itself, its tables and its queries. */
@NullMarked
package dev.ladle.extractor.mysql.metadata;

import org.jspecify.annotations.NullMarked;
