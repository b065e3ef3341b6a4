/** Files, directories and locks, on local disk or HDFS. */
@NullMarked
package dev.ladle.storage;

import org.jspecify.annotations.NullMarked;
