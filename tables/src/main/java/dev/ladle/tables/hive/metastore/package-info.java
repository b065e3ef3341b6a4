/** The catalog in Hive's metastore. Only this package loads Hive's and Thrift's classes. */
@NullMarked
package dev.ladle.tables.hive.metastore;

import org.jspecify.annotations.NullMarked;
