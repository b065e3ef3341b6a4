package dev.ladle.mapping;

import static java.util.stream.Collectors.joining;

import dev.ladle.mysql.SourceColumn;
import dev.ladle.rows.Column;
import dev.ladle.rows.Schema;
import java.util.List;

/** The columns to read, and the style in which to store them. */
public record RowMapping(List<SourceColumn> columns, ValueStyle style) {
  public Schema schema() {
    return new Schema(
        columns.stream()
            .map(column -> new Column(column.name(), ColumnMapping.of(column, style).type()))
            .toList());
  }

  /** What follows SELECT. */
  public String selectList() {
    return columns.stream()
        .map(column -> ColumnMapping.of(column, style).select())
        .collect(joining(", "));
  }

  public RowMapping withColumns(List<SourceColumn> others) {
    return new RowMapping(others, style);
  }

  /** A decoder for one thread. */
  public RowDecoder decoder() {
    return new RowDecoder(this);
  }
}
