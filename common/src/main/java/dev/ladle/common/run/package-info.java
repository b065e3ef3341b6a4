/** What every run needs: failures, reporting, a memory budget and parallel tasks. */
@NullMarked
package dev.ladle.common.run;

import org.jspecify.annotations.NullMarked;
