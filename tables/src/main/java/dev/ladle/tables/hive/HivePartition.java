package dev.ladle.tables.hive;

import static java.util.Objects.requireNonNullElse;

import dev.ladle.common.rows.Column;
import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.Schema;
import dev.ladle.formats.FileFormat;
import dev.ladle.formats.TextLayout;
import dev.ladle.formats.dataset.ForeignText;
import java.util.List;

/**
 * A registered partition. Its place and format can differ from its table's.
 *
 * @param columns those that its files were written with
 */
public record HivePartition(String location, FileFormat format, List<HiveColumn> columns) {
  /** Describes files that do not describe themselves. */
  public ForeignText description() {
    return new ForeignText(schema(), requireNonNullElse(format.textLayout(), TextLayout.DEFAULT));
  }

  /** A nested column counts as text. */
  public Schema schema() {
    return new Schema(
        columns.stream()
            .map(
                column ->
                    new Column(
                        column.name(),
                        HiveTypes.parse(column.type())
                            .orElse(ColumnType.of(ColumnType.Kind.STRING))))
            .toList());
  }
}
