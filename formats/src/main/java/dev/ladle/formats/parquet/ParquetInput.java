package dev.ladle.formats.parquet;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.Bytes;
import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.LittleEndian;
import dev.ladle.common.rows.Projection;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.rows.Vector;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Storage;
import dev.ladle.formats.DataFileReader;
import dev.ladle.formats.KeyBounds;
import dev.ladle.formats.RowGroup;
import dev.ladle.formats.RowGroupFile;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Base64;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.format.Util;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.internal.column.columnindex.ColumnIndex;
import org.apache.parquet.internal.column.columnindex.OffsetIndex;
import org.apache.parquet.internal.hadoop.metadata.IndexReference;
import org.jspecify.annotations.Nullable;

/** A Parquet file that Ladle wrote, open for decoding or copying any column chunk. */
final class ParquetInput implements DataFileReader, RowGroupFile {
  private static final int TAIL_BYTES = 8;

  private final Location location;
  private final Location.Input file;
  private final Schema schema;
  private final List<Integer> ids;
  private final ParquetMetadata footer;
  private final StoredColumns stored;
  private final ChunkDecoder decoder;
  private final Bytes chunk;
  private final Batch decoded;
  private @Nullable Batch keyBounds;
  private @Nullable Bytes indexes;
  private int nextGroup;

  ParquetInput(Location location, Schema schema) throws IOException {
    this(location, schema, List.of());
  }

  /** {@code ids} is empty, or says under which of Iceberg's ids each column is found. */
  ParquetInput(Location location, Schema schema, List<Integer> ids) throws IOException {
    this(location, ids, new Batch(schema), new ChunkDecoder(), new Bytes());
  }

  private ParquetInput(
      Location location, List<Integer> ids, Batch decoded, ChunkDecoder decoder, Bytes chunk)
      throws IOException {
    this.ids = ids;
    this.location = location;
    this.schema = decoded.schema();
    this.decoded = decoded;
    this.decoder = decoder;
    this.chunk = chunk;
    this.file = location.open();
    try {
      footer = readFooter();
      stored = StoredColumns.find(footer.getFileMetaData().getSchema(), schema, ids);
    } catch (IOException | RuntimeException e) {
      file.close();
      throw damaged(e);
    }
  }

  @Override
  public ParquetInput followedBy(Location next) throws IOException {
    close();
    return new ParquetInput(next, ids, decoded, decoder, chunk);
  }

  private ParquetMetadata readFooter() throws IOException {
    long tail = file.length() - TAIL_BYTES;
    int length = LittleEndian.getInt(read(tail, TAIL_BYTES, chunk).array(), 0);
    ParquetMetadata metadata =
        new ParquetMetadataConverter()
            .readParquetMetadata(
                stream(read(tail - length, length, chunk)), ParquetMetadataConverter.NO_FILTER);
    checkLayout(metadata);
    return metadata;
  }

  // The footer has no checksum, and a wrong offset could point at another column's valid pages.
  private static void checkLayout(ParquetMetadata metadata) throws IOException {
    long position = ParquetFileWriter.MAGIC.length;
    for (BlockMetaData group : metadata.getBlocks()) {
      boolean sound =
          group.getColumns().size() == metadata.getFileMetaData().getSchema().getFieldCount();
      for (ColumnChunkMetaData column : group.getColumns()) {
        sound &=
            column.getStartingPos() == position && column.getValueCount() == group.getRowCount();
        position += column.getTotalSize();
      }
      if (!sound) {
        throw new IOException("its footer is damaged");
      }
    }
  }

  @Override
  public List<RowGroup> groups() {
    return IntStream.range(0, footer.getBlocks().size())
        .<RowGroup>mapToObj(i -> new ParquetRowGroup(this, i, footer.getBlocks().get(i)))
        .toList();
  }

  @Override
  public @Nullable Batch next() {
    if (nextGroup == footer.getBlocks().size()) {
      return null;
    }
    return new ParquetRowGroup(this, nextGroup, footer.getBlocks().get(nextGroup++)).decodeAll();
  }

  @Override
  public Schema schema() {
    return schema;
  }

  ParquetMetadata footer() {
    return footer;
  }

  /** Returns null if the file lacks the column. */
  @Nullable ColumnChunkMetaData chunk(int column, BlockMetaData group) {
    int position = stored.positions().get(column);
    return position < 0 ? null : group.getColumns().get(position);
  }

  Vector decode(int column, BlockMetaData group) {
    return decode(column, group, decoded.column(column));
  }

  Vector decode(int column, BlockMetaData group, Vector into) {
    ColumnChunkMetaData metadata = chunk(column, group);
    ColumnType type = stored.types().type(column);
    if (metadata != null && type.equals(into.type())) {
      return decode(metadata, into);
    }
    return new Projection(metadata == null ? new Schema(List.of()) : stored.types(), schema)
        .column(
            column,
            Math.toIntExact(group.getRowCount()),
            same -> decode(requireNonNull(metadata), new Vector(type)));
  }

  private Vector decode(ColumnChunkMetaData metadata, Vector into) {
    try {
      decoder.decode(
          read(metadata.getStartingPos(), metadata.getTotalSize(), chunk), metadata, into);
      return into;
    } catch (IOException | RuntimeException e) {
      throw damaged(e);
    }
  }

  /** Reads the chunk's bytes, and checks them without decoding its rows. */
  void verify(ColumnChunkMetaData metadata) {
    try {
      decoder.verify(read(metadata.getStartingPos(), metadata.getTotalSize(), chunk), metadata);
    } catch (IOException | RuntimeException e) {
      throw damaged(e);
    }
  }

  /** {@code written} is {@code metadata} under the name that the column is to have. */
  void copy(
      ColumnChunkMetaData metadata,
      ColumnChunkMetaData written,
      ColumnDescriptor descriptor,
      ParquetFileWriter target)
      throws IOException {
    ColumnIndex columnIndex = null;
    OffsetIndex offsetIndex;
    verify(metadata);
    try {
      if (metadata.getColumnIndexReference() != null) {
        columnIndex =
            ParquetMetadataConverter.fromParquetColumnIndex(
                metadata.getPrimitiveType(),
                Util.readColumnIndex(index(metadata.getColumnIndexReference())));
      }
      offsetIndex =
          ParquetMetadataConverter.fromParquetOffsetIndex(
              Util.readOffsetIndex(index(metadata.getOffsetIndexReference())));
    } catch (IOException | RuntimeException e) {
      throw damaged(e);
    }
    target.appendColumnChunk(
        descriptor,
        ParquetStreams.input(chunk, metadata.getStartingPos()),
        written,
        null,
        columnIndex,
        offsetIndex);
  }

  // The indexes all lie after the last chunk, so one read replaces thousands of calls to HDFS.
  private InputStream index(IndexReference reference) throws IOException {
    List<ColumnChunkMetaData> lastGroup =
        footer.getBlocks().get(footer.getBlocks().size() - 1).getColumns();
    ColumnChunkMetaData last = lastGroup.get(lastGroup.size() - 1);
    long start = last.getStartingPos() + last.getTotalSize();
    if (indexes == null) {
      indexes = read(start, file.length() - start, new Bytes());
    }
    return new ByteArrayInputStream(
        indexes.array(), (int) (reference.getOffset() - start), reference.getLength());
  }

  /** Returns two rows for each row group: its first key and its last. */
  Batch keyBounds(Schema keySchema) {
    if (keyBounds == null) {
      try {
        String encoded =
            footer.getFileMetaData().getKeyValueMetaData().getOrDefault(KeyBounds.PROPERTY, "");
        keyBounds =
            KeyBounds.decode(
                Base64.getDecoder().decode(encoded),
                stored.types(),
                keySchema,
                footer.getBlocks().size());
      } catch (IOException | RuntimeException e) {
        throw damaged(e);
      }
    }
    return keyBounds;
  }

  private Bytes read(long position, long length, Bytes into) throws IOException {
    if (position < 0 || length < 0 || position + length > file.length()) {
      throw new IOException("its footer points outside the file");
    }
    into.clear();
    into.extend(Math.toIntExact(length));
    file.readFully(position, into.array(), into.size());
    return into;
  }

  private static InputStream stream(Bytes bytes) {
    return new ByteArrayInputStream(bytes.array(), 0, bytes.size());
  }

  private LadleException damaged(Exception cause) {
    if (!ids.isEmpty()) {
      return ParquetFormat.damagedInTable(location, cause);
    }
    return new LadleException(
        cause,
        "Cannot read %s: %s. If the file is damaged, restore it, or remove its partition and make"
            + " that again.",
        location,
        Storage.reason(cause));
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
