package dev.ladle.parquet;

import dev.ladle.rows.Batch;
import dev.ladle.rows.BatchLimit;
import dev.ladle.rows.ColumnType;
import dev.ladle.rows.Schema;
import dev.ladle.rows.Vector;
import java.io.IOException;
import java.util.stream.IntStream;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.metadata.BlockMetaData;

/** A row group of an open {@link ParquetInput}. Decoding one overwrites the last one's vectors. */
public final class RowGroup {
  private final ParquetInput file;
  private final int index;
  private final BlockMetaData metadata;

  RowGroup(ParquetInput file, int index, BlockMetaData metadata) {
    this.file = file;
    this.index = index;
    this.metadata = metadata;
  }

  public int rows() {
    return Math.toIntExact(metadata.getRowCount());
  }

  public long storedBytes() {
    return metadata.getCompressedSize();
  }

  /** Roughly how full a row group this is; see {@link BatchLimit#fullness}. */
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

  /** The first key and the last, in a file that was written with this key. */
  public Batch keyBounds(Schema keySchema) {
    return file.keyBounds(keySchema).copy(2 * index, 2 * index + 2);
  }

  public Vector decode(int column) {
    return file.decode(column, metadata.getColumns().get(column));
  }

  /** Some of a column's rows, in a vector of their own. The others are not kept in memory. */
  public Vector decode(int column, int from, int to) {
    ColumnType type = file.schema().type(column);
    Vector part = new Vector(type);
    part.addRange(file.decode(metadata.getColumns().get(column), new Vector(type)), from, to);
    return part;
  }

  public Batch decodeAll() {
    return new Batch(
        file.schema(),
        IntStream.range(0, file.schema().size()).mapToObj(this::decode).toArray(Vector[]::new));
  }

  void copyColumn(ColumnDescriptor column, ParquetFileWriter target) throws IOException {
    int position = file.schema().indexOf(column.getPath()[0]);
    // parquet-java would take the bytes as whatever type it is told.
    if (position < 0
        || !ParquetTypes.of(file.schema().columns().get(position))
            .equals(column.getPrimitiveType())) {
      throw new IllegalArgumentException("no stored column can be copied as " + column);
    }
    file.copy(metadata.getColumns().get(position), column, target);
  }
}
