package dev.ladle.sync;

import dev.ladle.mapping.RowMapping;
import dev.ladle.partition.Dataset;
import dev.ladle.partition.FileFormat;
import dev.ladle.partition.Recoder;
import dev.ladle.rows.Projection;
import dev.ladle.rows.Schema;
import dev.ladle.storage.Location;
import dev.ladle.table.SourceTable;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * How a table's partitions are written.
 *
 * @param schema every column in order, also those that MySQL does not supply
 */
public record Form(FileFormat format, Schema schema) {
  /** The table, read so that its columns have this form's order and types. */
  SourceTable reading(SourceTable table) {
    return table
        .mapped(
            mapping ->
                new RowMapping(
                    mapping.columns().stream()
                        .sorted(Comparator.comparing(column -> schema.indexOf(column.name())))
                        .toList(),
                    SourceTable.style(
                        format, mapping.style().timestamps(), mapping.style().zone())))
        .storedAs(schema);
  }

  Form without(List<String> names) {
    return new Form(
        format,
        new Schema(
            schema.columns().stream().filter(column -> !names.contains(column.name())).toList()));
  }

  /** No rows, in this form. */
  Dataset empty(Location directory) {
    return new Dataset(directory, format, schema, List.of(), List.of(), false);
  }

  /** Whether rows of this form can be merged into the other, and keep their values and places. */
  boolean growsInto(Form other) {
    return fitsByName(other)
        && (other.format.isParquet()
            || IntStream.range(0, schema.size())
                .allMatch(i -> other.schema.indexOf(schema.name(i)) == i));
  }

  /** Whether the other has each of these columns, with a type that holds its values. */
  boolean fitsByName(Form other) {
    return schema.columns().stream()
        .allMatch(
            column -> {
              int index = other.schema.indexOf(column.name());
              return index >= 0 && Projection.widens(column.type(), other.schema.type(index));
            });
  }

  /** The data in this form's format, rewritten into {@code scratch} if it has another. */
  Dataset recode(Dataset data, Location scratch, int threads) throws IOException {
    if (data.format().withInt96Zone(format.int96Zone()).equals(format)
        && !Recoder.changesTimes(data, format)) {
      return new Dataset(
          data.directory(), format, data.schema(), data.files(), data.sortedBy(), data.foreign());
    }
    return Recoder.recode(data, format, scratch, threads);
  }
}
