package dev.ladle.bench;

import static java.util.stream.Collectors.joining;

import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;

/**
 * A fingerprint of some rows that ignores their order: how many there are, and the exact sum of a
 * 64-bit hash of all the cells of each.
 */
record Rows(Map<String, String> columns, String count, String checksum) {
  /** Cells are cast to their MySQL types, whose names DuckDB shares, so all formats hash alike. */
  static Rows read(Path directory, Format format, Map<String, String> columns) throws SQLException {
    String cells =
        columns.entrySet().stream()
            .map(column -> "CAST(%s AS %s)".formatted(column.getKey(), column.getValue()))
            .collect(joining(", "));
    // DuckDB only XORs the last cell into a row's hash, so the outer hash mixes it in.
    List<String> totals =
        DuckDb.firstRow(
            "SELECT count(*), sum(hash(hash(%s))) FROM %s AS cells(%s)"
                .formatted(cells, format.scan(directory), String.join(", ", columns.keySet())));
    return new Rows(columns, totals.get(0), totals.get(1));
  }
}
