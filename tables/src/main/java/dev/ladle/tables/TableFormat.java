package dev.ladle.tables;

/** How a table's periods are stored. */
public enum TableFormat {
  /** A directory for each period. */
  HIVE,
  /** One table with a tag for each period. Periods share files, which are all Parquet. */
  ICEBERG
}
