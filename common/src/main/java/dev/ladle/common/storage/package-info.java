/** Files, directories and locks, on local disk, HDFS or S3. */
@NullMarked
package dev.ladle.common.storage;

import org.jspecify.annotations.NullMarked;
