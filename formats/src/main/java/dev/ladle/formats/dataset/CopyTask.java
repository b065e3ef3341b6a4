package dev.ladle.formats.dataset;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.rows.Vector;
import dev.ladle.common.run.Engine;
import dev.ladle.formats.RowGroup;
import dev.ladle.formats.RowGroupFile;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Writes one file's rows to a new file, whose name no other attempt has.
 *
 * @param rows has just that file
 * @param constants the values of the columns that {@code spec} has after those of the rows
 */
public record CopyTask(
    Dataset rows, PartSpec spec, String prefix, int number, List<String> constants)
    implements Engine.Task<DataFile> {
  @Override
  public DataFile run(Engine.Attempt attempt) throws IOException {
    DataFile file = rows.files().get(0);
    Schema columns = spec.schema();
    String mark = attempt.suffix().isEmpty() ? "" : attempt.suffix().substring(1) + "-";
    try (PartWriter out = new PartWriter(spec, spec.format().fileName(prefix + mark, number))) {
      if (columns.equals(rows.schema()) && file.shared() == null) {
        try (RowGroupFile in = rows.openGroups(file)) {
          for (RowGroup group : in.groups()) {
            out.copy(group, Map.of());
          }
        }
      } else {
        rows.forEach(
            batch -> {
              out.append(
                  Batch.of(columns, i -> stored(batch, i, columns.type(i))), 0, batch.size());
              out.endOfBatch();
            });
      }
      attempt.advance(file.rows());
      return out.finish().file();
    }
  }

  private Vector stored(Batch batch, int column, ColumnType type) {
    if (column < batch.schema().size() && batch.column(column).type().equals(type)) {
      return batch.column(column);
    }
    Vector result = new Vector(type);
    if (column < batch.schema().size()) {
      result.addRange(batch.column(column), 0, batch.size());
    } else {
      byte[] value = constants.get(column - batch.schema().size()).getBytes(UTF_8);
      IntStream.range(0, batch.size()).forEach(row -> result.addBytes(value));
    }
    return result;
  }
}
