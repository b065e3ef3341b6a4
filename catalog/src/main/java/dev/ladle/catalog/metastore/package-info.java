/** The catalog in Hive's metastore. Only this package loads Hive's and Thrift's classes. */
@NullMarked
package dev.ladle.catalog.metastore;

import org.jspecify.annotations.NullMarked;
