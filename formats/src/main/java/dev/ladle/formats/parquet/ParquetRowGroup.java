package dev.ladle.formats.parquet;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.BatchLimit;
import dev.ladle.common.rows.Column;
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
      bytes +=
          rows() * 9L
              + (file.schema().type(i).holdsBytes()
                  ? metadata.getColumns().get(i).getTotalUncompressedSize()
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
    return file.decode(column, metadata.getColumns().get(column));
  }

  @Override
  public Vector decode(int column, int from, int to) {
    ColumnType type = file.schema().type(column);
    Vector part = new Vector(type);
    part.addRange(file.decode(metadata.getColumns().get(column), new Vector(type)), from, to);
    return part;
  }

  @Override
  public Batch decodeAll() {
    return Batch.of(file.schema(), this::decode);
  }

  void copyColumn(ColumnDescriptor column, ParquetFileWriter target) throws IOException {
    int position = names.indexOf(column.getPath()[0]);
    // parquet-java copies the bytes without checking their type.
    if (position < 0
        || !ParquetTypes.fits(
            new Column(names.name(position), file.schema().type(position)),
            column.getPrimitiveType())) {
      throw new IllegalArgumentException("no stored column can be copied as " + column);
    }
    ColumnChunkMetaData chunk = metadata.getColumns().get(position);
    file.copy(chunk, names.equals(file.schema()) ? chunk : renamed(chunk, column), column, target);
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
