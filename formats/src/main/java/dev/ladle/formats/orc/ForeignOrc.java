package dev.ladle.formats.orc;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.BatchLimit;
import dev.ladle.common.rows.Column;
import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Words;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Storage;
import dev.ladle.formats.DataFileReader;
import dev.ladle.formats.FileFormat;
import dev.ladle.formats.NestedJson;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import org.apache.orc.Reader;
import org.apache.orc.RecordReader;
import org.apache.orc.TypeDescription;
import org.apache.orc.storage.ql.exec.vector.VectorizedRowBatch;
import org.jspecify.annotations.Nullable;

/** Reads any ORC file, a few thousand rows at a time. */
final class ForeignOrc implements DataFileReader {
  private static final List<String> TRANSACTIONAL =
      List.of("operation", "originalTransaction", "bucket");

  private final Location location;
  private final Location.Input input;
  private final Reader file;
  private final Batch batch;
  private final VectorizedRowBatch stored;
  private @Nullable RecordReader rows;

  /**
   * {@code described} names the columns of a file from Hive 1, which calls them {@code _col0} and
   * so on.
   */
  ForeignOrc(Location location, Schema described) throws IOException {
    this.location = location;
    this.input = location.open();
    try {
      file = OrcFiles.reader(input);
      batch = new Batch(columns(file.getSchema(), described));
      stored = OrcVectors.newBatch(file.getSchema());
    } catch (IOException | RuntimeException e) {
      input.close();
      throw e instanceof LadleException explained ? explained : OrcFiles.unreadable(location, e);
    }
  }

  private Schema columns(TypeDescription struct, Schema described) {
    List<String> names = struct.getFieldNames();
    if (names.containsAll(TRANSACTIONAL)) {
      throw Storage.transactional(location);
    }
    boolean unnamed =
        described.size() > 0 && names.stream().allMatch(name -> name.matches("_col\\d+"));
    if (unnamed && names.size() > described.size()) {
      throw new LadleException(
          "%s has %s and no names for them, but only %s are described. Describe all of them, in"
              + " order.",
          location, Words.count(names.size(), "column"), described.size());
    }
    List<Column> columns = new ArrayList<>();
    for (int i = 0; i < names.size(); i++) {
      String name = unnamed ? described.name(i) : names.get(i);
      ColumnType type =
          OrcTypes.fromOrc(struct.getChildren().get(i))
              .orElse(ColumnType.of(ColumnType.Kind.STRING));
      columns.add(new Column(name, type));
    }
    return new Schema(columns);
  }

  @Override
  public Schema schema() {
    return batch.schema();
  }

  @Override
  public OptionalLong rows() {
    return OptionalLong.of(file.getNumberOfRows());
  }

  @Override
  public FileFormat refine(FileFormat detected) {
    return detected.withCompression(OrcTypes.fromOrc(file.getCompressionKind()));
  }

  @Override
  public @Nullable Batch next() {
    batch.clear();
    try {
      if (rows == null) {
        rows = file.rows();
      }
      while (BatchLimit.STEP.fullness(batch) < 1 && rows.nextBatch(stored)) {
        for (int i = 0; i < stored.numCols; i++) {
          addRows(i);
        }
      }
    } catch (IOException | RuntimeException e) {
      throw OrcFiles.unreadable(location, e);
    }
    return batch.isEmpty() ? null : batch;
  }

  @Override
  public void close() throws IOException {
    try (input;
        file) {
      if (rows != null) {
        rows.close();
      }
    }
  }

  private void addRows(int column) {
    TypeDescription type = file.getSchema().getChildren().get(column);
    if (OrcTypes.fromOrc(type).isPresent()) {
      OrcVectors.fromOrc(stored.cols[column], stored.size, batch.column(column));
      return;
    }
    for (int row = 0; row < stored.size; row++) {
      NestedJson.add(OrcVectors.toJson(stored.cols[column], row, type), batch.column(column));
    }
  }

  @Override
  public List<String> shownAsText() {
    return IntStream.range(0, schema().size())
        .filter(i -> OrcTypes.fromOrc(file.getSchema().getChildren().get(i)).isEmpty())
        .mapToObj(schema()::name)
        .toList();
  }
}
