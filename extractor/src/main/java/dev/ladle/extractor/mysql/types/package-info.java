/** What each MySQL type becomes, and how its values get there. */
@NullMarked
package dev.ladle.extractor.mysql.types;

import org.jspecify.annotations.NullMarked;
