package dev.ladle.extractor.schema;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.rows.Column;
import dev.ladle.common.rows.Masker;
import dev.ladle.common.rows.Schema;
import java.util.List;
import java.util.stream.Collectors;

/** The columns to read, and the style in which to store them. */
public record RowMapping(List<SourceColumn> columns, ValueStyle style) {
  public Schema schema() {
    return new Schema(
        columns.stream()
            .map(column -> new Column(column.name(), column.storedType(style)))
            .toList());
  }

  public RowMapping withColumns(List<SourceColumn> others) {
    return new RowMapping(others, style);
  }

  /** Returns what masks the values that a reader delivers. */
  public Masker masker() {
    return new Masker(
        columns.stream()
            .filter(SourceColumn::isMasked)
            .collect(
                Collectors.toMap(SourceColumn::name, column -> requireNonNull(column.mask()))));
  }

  public boolean hasMask() {
    return columns.stream().anyMatch(SourceColumn::isMasked);
  }
}
