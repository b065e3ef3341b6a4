/** MySQL's watermark, and its conditions on check columns. */
@NullMarked
package dev.ladle.extractor.mysql.window;

import org.jspecify.annotations.NullMarked;
