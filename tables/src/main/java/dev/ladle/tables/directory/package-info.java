/** Tables as directories of partitions. Only this package reads and writes manifest files. */
@NullMarked
package dev.ladle.tables.directory;

import org.jspecify.annotations.NullMarked;
