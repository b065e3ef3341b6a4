/** What every run needs: failures, reporting and parallel tasks. */
@NullMarked
package dev.ladle.run;

import org.jspecify.annotations.NullMarked;
