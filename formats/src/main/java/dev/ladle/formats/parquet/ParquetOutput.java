package dev.ladle.formats.parquet;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.BatchCodec;
import dev.ladle.common.rows.Key;
import dev.ladle.common.rows.Vector;
import dev.ladle.formats.DataFileWriter;
import dev.ladle.formats.Int96Zones;
import dev.ladle.formats.KeyBounds;
import dev.ladle.formats.RowGroup;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/** A Parquet file being written, one row group for each call. */
final class ParquetOutput implements DataFileWriter {
  static final String WRITER_ZONE = "writer.time.zone";
  private static final int INDEX_BOUND_BYTES = 64;

  private final OutputStream out;
  private final @Nullable CreatorRewriter creator;
  private final ParquetFileWriter file;
  private final List<ColumnDescriptor> columns;
  private final ChunkEncoder encoder;
  private final Map<String, String> footer = new TreeMap<>();
  private final @Nullable Key key;
  private final @Nullable Batch keyBounds;

  /**
   * @param key if given, the footer keeps each row group's first and last key
   * @param int96Zone the zone in which INT96 values show their source's wall clock
   */
  ParquetOutput(
      OutputStream out,
      MessageType type,
      String codec,
      @Nullable Key key,
      @Nullable String int96Zone)
      throws IOException {

    this.out = out;
    this.creator = Int96Zones.WALL_CLOCK.equals(int96Zone) ? new CreatorRewriter(out) : null;
    this.file =
        new ParquetFileWriter(
            ParquetStreams.output(creator == null ? out : creator),
            type,
            ParquetFileWriter.Mode.CREATE,
            0,
            0,
            INDEX_BOUND_BYTES,
            PageStatistics.MAX_BOUND_BYTES,
            true);
    this.columns = type.getColumns();
    this.encoder = new ChunkEncoder(file, CompressionCodecName.valueOf(codec));
    this.key = key;
    this.keyBounds = key == null ? null : new Batch(key.schema());
    // These two tell Spark and Hive that old dates are proleptic; Spark 3 fails on them otherwise.
    footer.put("org.apache.spark.version", "3.5.0");
    footer.put("writer.date.proleptic", "true");
    if (int96Zone != null) {
      footer.put(WRITER_ZONE, int96Zone);
    }
    file.start();
  }

  @Override
  public void write(Batch batch, int from, int to) throws IOException {
    file.startBlock(to - from);
    for (int i = 0; i < columns.size(); i++) {
      encoder.write(columns.get(i), batch.column(i), from, to);
    }
    file.endBlock();
    if (key != null && keyBounds != null) {
      keyBounds.addRow(key.of(batch), from);
      keyBounds.addRow(key.of(batch), to - 1);
    }
  }

  @Override
  public boolean canCopy(RowGroup group) {
    return group instanceof ParquetRowGroup;
  }

  @Override
  public void copy(RowGroup source, Map<Integer, Vector> replaced) throws IOException {
    file.startBlock(source.rows());
    for (int i = 0; i < columns.size(); i++) {
      Vector replacement = replaced.get(i);
      if (replacement == null) {
        ((ParquetRowGroup) source).copyColumn(columns.get(i), file, encoder);
      } else if (replacement.size() != source.rows()) {
        throw new IllegalArgumentException(
            "the new "
                + columns.get(i)
                + " has "
                + replacement.size()
                + " rows, not "
                + source.rows());
      } else {
        encoder.write(columns.get(i), replacement, 0, source.rows());
      }
    }
    file.endBlock();
    if (keyBounds != null) {
      keyBounds.addRange(source.keyBounds(keyBounds.schema()), 0, 2);
    }
  }

  @Override
  public void finish() throws IOException {
    if (keyBounds != null) {
      footer.put(
          KeyBounds.PROPERTY,
          Base64.getEncoder().encodeToString(BatchCodec.encode(keyBounds, 0, keyBounds.size())));
    }
    if (creator == null) {
      file.end(footer);
    } else {
      creator.beginTail();
      file.end(footer);
      creator.writeTail();
    }
    out.close();
  }

  @Override
  public void close() throws IOException {
    out.close();
  }
}
