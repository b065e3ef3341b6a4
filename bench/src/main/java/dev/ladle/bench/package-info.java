/** The benchmark behind {@code bin/bench}: Ladle and its peers as whole processes, in turn. */
@NullMarked
package dev.ladle.bench;

import org.jspecify.annotations.NullMarked;
