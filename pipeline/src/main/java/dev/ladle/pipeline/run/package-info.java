/** Runs a table's night: it observes, plans, reads each period's changes and commits them. */
@NullMarked
package dev.ladle.pipeline.run;

import org.jspecify.annotations.NullMarked;
