package dev.ladle.formats.parquet;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.BatchLimit;
import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.rows.Vector;
import dev.ladle.formats.RowGroup;
import java.io.IOException;
import java.util.Optional;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.ColumnPath;

/** A row group of an open {@link ParquetInput}, whose columns are copied under {@code names}. */
record ParquetRowGroup(ParquetInput file, int index, BlockMetaData metadata, Schema names)
    implements RowGroup {
  ParquetRowGroup(ParquetInput file, int index, BlockMetaData metadata) {
    this(file, index, metadata, file.schema());
  }

  @Override
  public Optional<RowGroup> named(Schema others) {
    return Optional.of(new ParquetRowGroup(file, index, metadata, others));
  }

  @Override
  public int rows() {
    return Math.toIntExact(metadata.getRowCount());
  }

  @Override
  public long storedBytes() {
    return metadata.getCompressedSize();
  }

  @Override
  public double fullness() {
    long bytes = 0;
    for (int i = 0; i < file.schema().size(); i++) {
      ColumnChunkMetaData chunk = file.chunk(i, metadata);
      bytes +=
          rows() * 9L
              + (chunk != null && file.schema().type(i).holdsBytes()
                  ? chunk.getTotalUncompressedSize()
                  : 0);
    }
    return BatchLimit.ROW_GROUP.fullness(rows(), bytes);
  }

  @Override
  public Batch keyBounds(Schema keySchema) {
    return file.keyBounds(keySchema).copy(2 * index, 2 * index + 2);
  }

  @Override
  public Vector decode(int column) {
    return file.decode(column, metadata);
  }

  @Override
  public Vector decode(int column, int from, int to) {
    ColumnType type = file.schema().type(column);
    Vector part = new Vector(type);
    part.addRange(file.decode(column, metadata, new Vector(type)), from, to);
    return part;
  }

  @Override
  public Batch decodeAll() {
    return Batch.of(file.schema(), this::decode);
  }

  @Override
  public void verify() {
    metadata.getColumns().forEach(file::verify);
  }

  /** A column that the file lacks, or stores in another way, goes through the encoder. */
  void copyColumn(ColumnDescriptor column, ParquetFileWriter target, ChunkEncoder encoder)
      throws IOException {
    int position = names.indexOf(column.getPath()[0]);
    // parquet-java copies the bytes without checking their type.
    if (position < 0
        || !ParquetTypes.fits(file.schema().type(position), column.getPrimitiveType())) {
      throw new IllegalArgumentException("no stored column can be copied as " + column);
    }
    ColumnChunkMetaData chunk = file.chunk(position, metadata);
    if (chunk != null
        && ParquetTypes.isAlike(chunk.getPrimitiveType(), column.getPrimitiveType())) {
      file.copy(
          chunk,
          chunk.getPrimitiveType().equals(column.getPrimitiveType())
              ? chunk
              : renamed(chunk, column),
          column,
          target);
    } else {
      encoder.write(
          column,
          file.decode(position, metadata, new Vector(file.schema().type(position))),
          0,
          rows());
    }
  }

  private static ColumnChunkMetaData renamed(ColumnChunkMetaData chunk, ColumnDescriptor column) {
    return ColumnChunkMetaData.get(
        ColumnPath.get(column.getPath()),
        column.getPrimitiveType(),
        chunk.getCodec(),
        chunk.getEncodingStats(),
        chunk.getEncodings(),
        chunk.getStatistics(),
        chunk.getFirstDataPageOffset(),
        chunk.getDictionaryPageOffset(),
        chunk.getValueCount(),
        chunk.getTotalSize(),
        chunk.getTotalUncompressedSize(),
        chunk.getSizeStatistics());
  }
}
