package dev.ladle.formats.dataset;

import dev.ladle.common.rows.Projection;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.storage.Location;
import dev.ladle.formats.FileFormat;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;

/** The format and the columns of a table's files, including columns that the source lacks. */
public record FileLayout(FileFormat format, Schema schema) {
  public static FileLayout of(Dataset data) {
    return new FileLayout(data.format(), data.schema());
  }

  public FileLayout without(List<String> names) {
    return new FileLayout(
        format,
        new Schema(
            schema.columns().stream().filter(column -> !names.contains(column.name())).toList()));
  }

  public Dataset empty(Location directory) {
    return Dataset.empty(directory, format, schema);
  }

  /** True if these rows can be merged into the other layout and keep their values and places. */
  public boolean growsInto(FileLayout other) {
    return fitsByName(other)
        && (other.format.matchesColumnsByName()
            || IntStream.range(0, schema.size())
                .allMatch(i -> other.schema.indexOf(schema.name(i)) == i));
  }

  /** True if the other has each of these columns, with a type that holds its values. */
  public boolean fitsByName(FileLayout other) {
    return schema.columns().stream()
        .allMatch(
            column -> {
              int index = other.schema.indexOf(column.name());
              return index >= 0 && Projection.widens(column.type(), other.schema.type(index));
            });
  }

  /** Returns the data in this format, rewritten into {@code scratch} if it has another. */
  public Dataset recode(Dataset data, Location scratch, int threads) throws IOException {
    if (data.format().withInt96Zone(format.int96Zone()).equals(format)
        && !FormatConverter.changesTimes(data, format)) {
      return new Dataset(
          data.directory(), format, data.schema(), data.files(), data.sortedBy(), data.foreign());
    }
    return FormatConverter.recode(data, format, scratch, threads);
  }
}
