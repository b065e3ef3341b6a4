/** Sets of data files: reading them, and writing and naming their parts. */
@NullMarked
package dev.ladle.formats.dataset;

import org.jspecify.annotations.NullMarked;
