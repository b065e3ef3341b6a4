/**
 * Compares a snapshot with the source: to prove it, to repair it, and to find the keys that have
 * gone.
 */
@NullMarked
package dev.ladle.pipeline.verify;

import org.jspecify.annotations.NullMarked;
