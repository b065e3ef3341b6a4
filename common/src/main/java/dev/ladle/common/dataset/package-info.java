/** Sets of data files: reading them, and writing and naming their parts. */
@NullMarked
package dev.ladle.common.dataset;

import org.jspecify.annotations.NullMarked;
