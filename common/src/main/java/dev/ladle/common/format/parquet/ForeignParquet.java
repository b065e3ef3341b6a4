package dev.ladle.common.format.parquet;

import dev.ladle.common.format.DataFileReader;
import dev.ladle.common.format.Int96Zones;
import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.BatchLimit;
import dev.ladle.common.rows.Column;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Storage;
import java.io.IOException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.column.ColumnReadStore;
import org.apache.parquet.column.ColumnReader;
import org.apache.parquet.column.impl.ColumnReadStoreImpl;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.example.DummyRecordConverter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/** Reads any flat Parquet file, in any encoding, through parquet-java's own decoders. */
final class ForeignParquet implements DataFileReader {
  private final Location location;
  private final Location.Input input;
  private final ParquetFileReader file;
  private final MessageType type;
  private final List<ForeignColumn> columns = new ArrayList<>();
  private final Batch batch;
  private List<ColumnReader> readers = List.of();
  private long rowsLeftInGroup;

  ForeignParquet(Location location) throws IOException {
    this.location = location;
    this.input = location.open();
    try {
      file =
          ParquetFileReader.open(
              ParquetStreams.input(input, location.name()),
              ParquetReadOptions.builder(new PlainParquetConfiguration())
                  .usePageChecksumVerification()
                  .build());
      type = file.getFileMetaData().getSchema();
      batch = new Batch(new Schema(type.getFields().stream().map(this::addColumn).toList()));
    } catch (IOException | RuntimeException e) {
      input.close();
      throw unreadable(e);
    }
  }

  private Column addColumn(Type field) {
    ForeignColumn column =
        ForeignColumn.of(field)
            .orElseThrow(
                () ->
                    new LadleException(
                        "column "
                            + field.getName()
                            + " is nested or has a type that no source column maps to"));
    columns.add(column);
    return new Column(field.getName(), column.type());
  }

  @Override
  public Schema schema() {
    return batch.schema();
  }

  @Override
  public OptionalLong rows() {
    return OptionalLong.of(file.getRecordCount());
  }

  @Override
  public @Nullable String int96Zone() {
    String named = file.getFileMetaData().getKeyValueMetaData().get(ParquetOutput.WRITER_ZONE);
    if (named != null) {
      return ZoneId.SHORT_IDS.getOrDefault(named, named);
    }
    // This is Hive's own rule.
    boolean convertedByWriter =
        String.valueOf(file.getFileMetaData().getCreatedBy()).startsWith("parquet-mr");
    return !convertedByWriter && Int96Zones.appliesTo(schema()) ? Int96Zones.WALL_CLOCK : null;
  }

  @Override
  public @Nullable Batch next() {
    batch.clear();
    try {
      while (BatchLimit.STEP.fullness(batch) < 1 && (rowsLeftInGroup > 0 || openNextGroup())) {
        addRow();
        rowsLeftInGroup--;
      }
    } catch (IOException | RuntimeException e) {
      throw unreadable(e);
    }
    return batch.isEmpty() ? null : batch;
  }

  private void addRow() {
    for (int i = 0; i < readers.size(); i++) {
      ColumnReader reader = readers.get(i);
      if (reader.getCurrentDefinitionLevel() < reader.getDescriptor().getMaxDefinitionLevel()) {
        batch.column(i).addNull();
      } else {
        columns.get(i).addValue().accept(reader, batch.column(i));
      }
      reader.consume();
    }
  }

  private boolean openNextGroup() throws IOException {
    readers = List.of();
    PageReadStore pages = file.readNextRowGroup();
    if (pages == null) {
      return false;
    }
    ColumnReadStore store =
        new ColumnReadStoreImpl(
            pages,
            new DummyRecordConverter(type).getRootConverter(),
            type,
            file.getFileMetaData().getCreatedBy());
    readers = type.getColumns().stream().map(store::getColumnReader).toList();
    rowsLeftInGroup = pages.getRowCount();
    return true;
  }

  private LadleException unreadable(Exception cause) {
    return new LadleException(
        cause,
        "Cannot read %s as Parquet: %s. Restore or rewrite the file.",
        location,
        Storage.reason(cause));
  }

  @Override
  public void close() throws IOException {
    try (input) {
      file.close();
    }
  }
}
