package dev.ladle.formats.parquet;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.BatchLimit;
import dev.ladle.common.rows.Column;
import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.rows.Vector;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.storage.Location;
import dev.ladle.formats.DataFileReader;
import dev.ladle.formats.Int96Zones;
import dev.ladle.formats.JulianCalendar;
import java.io.IOException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Consumer;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.column.ColumnReadStore;
import org.apache.parquet.column.ColumnReader;
import org.apache.parquet.column.impl.ColumnReadStoreImpl;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.example.DummyRecordConverter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/** Reads any Parquet file, in any encoding, through parquet-java's own decoders. */
final class ForeignParquet implements DataFileReader {
  private final Location location;
  private final Location.Input input;
  private final ParquetFileReader file;
  private final MessageType type;
  private final JulianCalendar calendar;
  private final boolean ofTable;
  private final Batch batch;
  private List<Consumer<Vector>> readers = List.of();
  private final @Nullable BitSet wanted;
  private List<ColumnReader> flatReaders = List.of();
  private long rowsLeftInGroup;
  private int position;
  private int nextGroup;

  ForeignParquet(Location location) throws IOException {
    this(location, null, null);
  }

  /**
   * @param ids those of the flat fields to read from an Iceberg table's file, whose dates are all
   *     proleptic
   * @param wanted the positions of the rows to read from it
   */
  ForeignParquet(Location location, @Nullable List<Integer> ids, @Nullable BitSet wanted)
      throws IOException {
    this.wanted = wanted;
    this.ofTable = ids != null;
    this.location = location;
    this.input = location.open();
    try {
      file =
          ParquetFileReader.open(
              ParquetStreams.input(input, location.name()),
              ParquetReadOptions.builder(new PlainParquetConfiguration())
                  .withCodecFactory(new ForeignCodecs())
                  .usePageChecksumVerification()
                  .build());
      MessageType all = file.getFileMetaData().getSchema();
      type = ids == null ? all : new MessageType(all.getName(), fields(all, ids));
      file.setRequestedSchema(type);
      calendar =
          new JulianCalendar(
              ids == null ? file.getFileMetaData().getKeyValueMetaData()::get : name -> null);
      batch =
          new Batch(
              new Schema(
                  type.getFields().stream()
                      .map(
                          field ->
                              new Column(
                                  field.getName(),
                                  isNested(field)
                                      ? ColumnType.of(ColumnType.Kind.STRING)
                                      : ForeignColumn.of(field.asPrimitiveType()).type()))
                      .toList()));
    } catch (IOException | RuntimeException e) {
      input.close();
      throw unreadable(e);
    }
  }

  private static List<Type> fields(MessageType all, List<Integer> ids) {
    if (all.getFields().stream().anyMatch(field -> field.getId() == null)) {
      throw new IllegalArgumentException("its columns have no ids");
    }
    List<Type> fields =
        all.getFields().stream().filter(field -> ids.contains(field.getId().intValue())).toList();
    if (fields.isEmpty() || fields.stream().anyMatch(ForeignParquet::isNested)) {
      throw new IllegalArgumentException("its columns are not those of its table");
    }
    return fields;
  }

  /** Returns the ids of the columns that are read. */
  List<Integer> fieldIds() {
    return type.getFields().stream().map(field -> field.getId().intValue()).toList();
  }

  private static boolean isNested(Type field) {
    return !field.isPrimitive() || field.isRepetition(Type.Repetition.REPEATED);
  }

  @Override
  public List<String> shownAsText() {
    return type.getFields().stream()
        .filter(field -> isNested(field) || ForeignColumn.of(field.asPrimitiveType()).asText())
        .map(Type::getName)
        .toList();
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
        if (wanted == null || wanted.get(position++)) {
          addRow();
        } else {
          flatReaders.forEach(ForeignParquet::skipValue);
        }
        rowsLeftInGroup--;
      }
    } catch (IOException | RuntimeException e) {
      throw unreadable(e);
    }
    return batch.isEmpty() ? null : batch;
  }

  private static void skipValue(ColumnReader reader) {
    if (reader.getCurrentDefinitionLevel() == reader.getDescriptor().getMaxDefinitionLevel()) {
      reader.skip();
    }
    reader.consume();
  }

  private void addRow() {
    for (int i = 0; i < readers.size(); i++) {
      readers.get(i).accept(batch.column(i));
    }
  }

  private Consumer<Vector> flat(PrimitiveType field, ColumnReadStore store) {
    ColumnReader reader =
        store.getColumnReader(type.getColumnDescription(new String[] {field.getName()}));
    flatReaders.add(reader);
    ForeignColumn column = ForeignColumn.of(field);
    ForeignColumn.Cell value = ForeignColumn.Cell.of(reader);
    return into -> {
      if (reader.getCurrentDefinitionLevel() < reader.getDescriptor().getMaxDefinitionLevel()) {
        into.addNull();
      } else {
        column.add(value, into, calendar);
      }
      reader.consume();
    };
  }

  private boolean openNextGroup() throws IOException {
    readers = List.of();
    flatReaders = new ArrayList<>();
    while (wanted != null && nextGroup < file.getRowGroups().size()) {
      int rows = Math.toIntExact(file.getRowGroups().get(nextGroup++).getRowCount());
      if (!wanted.get(position, position + rows).isEmpty()) {
        break;
      }
      file.skipNextRowGroup();
      position += rows;
    }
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
    readers =
        type.getFields().stream()
            .<Consumer<Vector>>map(
                field ->
                    isNested(field)
                        ? new NestedColumn(
                                field, type, pages, file.getFileMetaData().getCreatedBy(), calendar)
                            ::addNext
                        : flat(field.asPrimitiveType(), store))
            .toList();
    rowsLeftInGroup = pages.getRowCount();
    return true;
  }

  private LadleException unreadable(Exception cause) {
    return ofTable
        ? ParquetFormat.damagedInTable(location, cause)
        : DataFileReader.unreadable(location, "Parquet", cause);
  }

  @Override
  public void close() throws IOException {
    try (input) {
      file.close();
    }
  }
}
