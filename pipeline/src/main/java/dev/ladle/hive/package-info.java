/**
 * Hive tables over published partitions. Only {@link dev.ladle.hive.HiveCatalog#connect} leads to
 * Hive's and Thrift's classes; the descriptions of tables and their DDL are plain values.
 */
@NullMarked
package dev.ladle.hive;

import org.jspecify.annotations.NullMarked;
