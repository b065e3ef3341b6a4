package dev.ladle.formats.avro;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.rows.Vector;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.storage.Location;
import dev.ladle.formats.DataFileWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigInteger;
import java.util.List;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.DatumWriter;
import org.apache.avro.io.Encoder;

/** An Avro file being written. */
final class AvroOutput implements DataFileWriter {
  private final OutputStream out;
  private final org.apache.avro.file.DataFileWriter<Integer> file;
  private final Schema schema;
  private Batch batch;

  AvroOutput(AvroFormat format, OutputStream out, Schema schema) throws IOException {
    this.schema = schema;
    this.batch = new Batch(schema);
    org.apache.avro.Schema record = AvroTypes.of(schema.columns(), format.sqoopRecord());
    this.file =
        writer(
            format,
            new DatumWriter<>() {
              @Override
              public void setSchema(org.apache.avro.Schema unused) {}

              @Override
              public void write(Integer row, Encoder encoder) throws IOException {
                for (int column = 0; column < schema.size(); column++) {
                  writeValue(column, row, encoder);
                }
              }
            });
    this.out = out;
    file.create(record, out);
  }

  private static <T> org.apache.avro.file.DataFileWriter<T> writer(
      AvroFormat format, DatumWriter<T> rows) {
    org.apache.avro.file.DataFileWriter<T> file = new org.apache.avro.file.DataFileWriter<>(rows);
    file.setCodec(
        switch (format.compression()) {
          case SNAPPY -> CodecFactory.snappyCodec();
          case DEFLATE -> CodecFactory.deflateCodec(1);
          case BZIP2 -> CodecFactory.bzip2Codec();
          case ZSTD -> CodecFactory.zstandardCodec(3);
          default -> CodecFactory.nullCodec();
        });
    // These two tell Hive the calendar of old dates, and the zone of the times.
    file.setMeta("writer.proleptic", "true");
    if (format.int96Zone() != null) {
      file.setMeta(AvroTypes.WRITER_ZONE, format.int96Zone());
    }
    file.setFlushOnEveryBlock(false);
    return file;
  }

  /** Copies the files' blocks as they are. */
  static void concatenate(AvroFormat format, List<Location> files, OutputStream out)
      throws IOException {
    try (var joined = writer(format, new GenericDatumWriter<>())) {
      for (int i = 0; i < files.size(); i++) {
        try (DataFileStream<Object> in =
            new DataFileStream<>(files.get(i).read(), new GenericDatumReader<>())) {
          if (i == 0) {
            joined.create(in.getSchema(), out);
          }
          joined.appendAllFrom(in, false);
        }
      }
    }
  }

  private void writeValue(int column, int row, Encoder encoder) throws IOException {
    Vector vector = batch.column(column);
    encoder.writeIndex(vector.isNull(row) ? 0 : 1);
    if (vector.isNull(row)) {
      return;
    }
    long value = vector.value(row);
    // A string, bytes and a wide decimal are all a length and then the bytes.
    if (vector.type().holdsBytes()) {
      encoder.writeBytes(vector.heap().array(), Vector.offsetOf(value), Vector.lengthOf(value));
      return;
    }
    switch (vector.type().kind()) {
      case BOOLEAN -> encoder.writeBoolean(value != 0);
      case FLOAT -> encoder.writeFloat(Float.intBitsToFloat((int) value));
      case DOUBLE -> encoder.writeDouble(Double.longBitsToDouble(value));
      case DECIMAL -> encoder.writeBytes(BigInteger.valueOf(value).toByteArray());
      case TIMESTAMP_INT96 -> encoder.writeLong(wholeMillis(value, column));
      default -> encoder.writeLong(value);
    }
  }

  private long wholeMillis(long micros, int column) {
    if (micros % 1000 != 0) {
      throw new LadleException(
          "Column %s holds a time finer than a millisecond, which Hive's timestamp in Avro cannot"
              + " hold. Declare the column as string, or use ORC.",
          schema.name(column));
    }
    return micros / 1000;
  }

  @Override
  public void write(Batch rows, int from, int to) throws IOException {
    batch = rows;
    try {
      for (int row = from; row < to; row++) {
        file.append(row);
      }
    } catch (org.apache.avro.file.DataFileWriter.AppendWriteException e) {
      throw e.getCause() instanceof LadleException explained ? explained : e;
    }
  }

  @Override
  public void finish() throws IOException {
    file.close();
  }

  @Override
  public void close() throws IOException {
    out.close();
  }
}
