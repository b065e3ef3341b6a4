package dev.ladle.extractor.schema;

import dev.ladle.common.rows.Column;
import dev.ladle.common.rows.Schema;
import java.util.List;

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
}
