package dev.ladle.bench;

import java.nio.file.Path;

/** How DuckDB reads a directory of {@code part-*} files. */
enum Format {
  PARQUET,
  /** DuckDB reads no ORC, so {@link Output} has Ladle print it as CSV first. */
  ORC,
  SQOOP_TEXT,
  MYSQL_OUTFILE;

  /** Without {@code hive_partitioning = false}, a {@code dt=} directory would add a column. */
  String scan(Path directory) {
    String files = "'%s/part-*', hive_partitioning = false".formatted(directory);
    String text =
        "read_csv(%s, header = false, delim = ',', quote = '', all_varchar = true, nullstr = '%s')";
    return switch (this) {
      case PARQUET -> "read_parquet(%s)".formatted(files);
      case ORC ->
          "read_csv(%s, header = true, all_varchar = true, allow_quoted_nulls = false)"
              .formatted(files);
      case SQOOP_TEXT -> text.formatted(files, "null");
      case MYSQL_OUTFILE -> text.formatted(files, "NULL");
    };
  }
}
