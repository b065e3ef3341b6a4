/** What {@code bin/demo} shows. */
@NullMarked
package dev.ladle.demo;

import org.jspecify.annotations.NullMarked;
