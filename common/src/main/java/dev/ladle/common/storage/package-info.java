/** Files, directories and locks, on local disk or HDFS. */
@NullMarked
package dev.ladle.common.storage;

import org.jspecify.annotations.NullMarked;
