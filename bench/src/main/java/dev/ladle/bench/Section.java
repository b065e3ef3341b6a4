package dev.ladle.bench;

/** What {@code --only} chooses from. */
enum Section {
  LOAD,
  TLS,
  TEXT,
  MERGE,
  SYNC,
  HDFS,
  VERIFY,
  EXPORT,

  VALUES,
  SHAPES,
  NIGHTS,
  ORC,
  MODES,
  TABLES,
  DISTANT,
  POSTGRES,
  BINLOG,
  ICEBERG,
  FRESH,
  SPARK,
  SCALE
}
