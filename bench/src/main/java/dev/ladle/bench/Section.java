package dev.ladle.bench;

/** What {@code --only} chooses from. */
enum Section {
  LOAD,
  TEXT,
  MERGE,
  SYNC,
  MEMORY,
  SHAPES,
  NIGHTS,
  ORC,
  MODES,
  TABLES,
  POSTGRES,
  BINLOG
}
