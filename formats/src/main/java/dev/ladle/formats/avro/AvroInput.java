package dev.ladle.formats.avro;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.BatchLimit;
import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.Decimals;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.rows.Vector;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.storage.Location;
import dev.ladle.formats.Compression;
import dev.ladle.formats.DataFileReader;
import dev.ladle.formats.FileFormat;
import dev.ladle.formats.JulianCalendar;
import java.io.EOFException;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.avro.Conversions;
import org.apache.avro.data.TimeConversions;
import org.apache.avro.file.SeekableInput;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.io.DatumReader;
import org.apache.avro.io.Decoder;
import org.jspecify.annotations.Nullable;

/** Reads any Avro file. */
final class AvroInput implements DataFileReader {
  /** How one field is decoded. {@code nullIndex} is NULL's place in its union, or -1. */
  private record Field(
      org.apache.avro.Schema type,
      boolean union,
      int nullIndex,
      int microsPerUnit,
      @Nullable DatumReader<Object> asText) {
    static Field of(org.apache.avro.Schema.Field field) {
      org.apache.avro.Schema type = AvroTypes.valueType(field);
      boolean union = field.schema().isUnion();
      boolean millis =
          type.getLogicalType() != null && type.getLogicalType().getName().endsWith("millis");
      return new Field(
          type,
          union,
          union ? requireNonNullElse(field.schema().getIndexNamed("null"), -1) : -1,
          millis ? 1000 : 1,
          AvroTypes.kind(field).isPresent()
              ? null
              : new GenericDatumReader<>(field.schema(), field.schema(), SHOWN));
    }
  }

  /** Reads nested values with their logical types. */
  private static final GenericData SHOWN = new GenericData();

  static {
    Stream.of(
            new Conversions.DecimalConversion(),
            new TimeConversions.DateConversion(),
            new TimeConversions.TimeMillisConversion(),
            new TimeConversions.TimeMicrosConversion(),
            new TimeConversions.TimestampMillisConversion(),
            new TimeConversions.TimestampMicrosConversion(),
            new TimeConversions.TimestampNanosConversion(),
            new TimeConversions.LocalTimestampMillisConversion(),
            new TimeConversions.LocalTimestampMicrosConversion())
        .forEach(SHOWN::addLogicalTypeConversion);
  }

  private final Location location;
  private final Location.Input input;
  private final org.apache.avro.file.DataFileReader<Batch> file;
  private final List<Field> fields;
  private final Batch batch;
  private final JulianCalendar calendar;
  private @Nullable ByteBuffer bytes;

  /** {@code own} is the manifest's schema, or null for another writer's file. */
  AvroInput(Location location, @Nullable Schema own) throws IOException {
    this.location = location;
    this.input = location.open();
    try {
      file =
          new org.apache.avro.file.DataFileReader<>(
              seekable(input),
              new DatumReader<>() {
                @Override
                public void setSchema(org.apache.avro.Schema unused) {}

                @Override
                public Batch read(Batch into, Decoder decoder) throws IOException {
                  for (int i = 0; i < fields.size(); i++) {
                    readValue(fields.get(i), decoder, into.column(i));
                  }
                  return into;
                }
              });
      Schema found =
          new Schema(file.getSchema().getFields().stream().map(AvroTypes::column).toList());
      if (own != null
          && !AvroTypes.of(own.columns(), null).equals(AvroTypes.of(found.columns(), null))) {
        throw new IOException("its columns are not those in the manifest");
      }
      fields = file.getSchema().getFields().stream().map(Field::of).toList();
      batch = new Batch(requireNonNullElse(own, found));
      calendar = new JulianCalendar(file::getMetaString);
    } catch (IOException | RuntimeException e) {
      input.close();
      throw unreadable(e);
    }
  }

  private static SeekableInput seekable(Location.Input input) {
    return new SeekableInput() {
      private long position;

      @Override
      public void seek(long target) {
        position = target;
      }

      @Override
      public long tell() {
        return position;
      }

      @Override
      public long length() {
        return input.length();
      }

      @Override
      public int read(byte[] into, int offset, int wanted) throws IOException {
        int length = input.read(position, into, offset, wanted);
        position += Math.max(0, length);
        return length;
      }

      @Override
      public void close() {}
    };
  }

  private void readValue(Field field, Decoder in, Vector into) throws IOException {
    if (field.asText != null) {
      Object value = field.asText.read(null, in);
      if (value == null) {
        into.addNull();
      } else {
        into.addBytes(
            (field.type.getLogicalType() != null ? value.toString() : SHOWN.toString(value))
                .getBytes(UTF_8));
      }
      return;
    }
    if (field.union && in.readIndex() == field.nullIndex) {
      into.addNull();
      return;
    }
    switch (field.type.getType()) {
      case BOOLEAN -> into.add(in.readBoolean() ? 1 : 0);
      case FLOAT -> into.add(Float.floatToRawIntBits(in.readFloat()));
      case DOUBLE -> into.add(Double.doubleToRawLongBits(in.readDouble()));
      case INT, LONG -> {
        into.add(Math.multiplyExact(in.readLong(), field.microsPerUnit));
        calendar.rebaseLast(into, false);
      }
      case ENUM -> into.addBytes(field.type.getEnumSymbols().get(in.readEnum()).getBytes(UTF_8));
      case FIXED -> {
        byte[] fixed = new byte[field.type.getFixedSize()];
        in.readFixed(fixed);
        addBytes(fixed, 0, fixed.length, into);
      }
      default -> {
        bytes = in.readBytes(bytes);
        addBytes(bytes.array(), bytes.arrayOffset(), bytes.limit(), into);
      }
    }
  }

  private static void addBytes(byte[] value, int offset, int length, Vector into) {
    ColumnType type = into.type();
    if (type.kind() == ColumnType.Kind.DECIMAL && !type.isText()) {
      Decimals.add(into, new BigDecimal(new BigInteger(value, offset, length), type.scale()));
    } else {
      into.addBytes(value, offset, length);
    }
  }

  @Override
  public Schema schema() {
    return batch.schema();
  }

  @Override
  public @Nullable String int96Zone() {
    return file.getMetaString(AvroTypes.WRITER_ZONE);
  }

  @Override
  public FileFormat refine(FileFormat detected) {
    Compression codec =
        switch (requireNonNullElse(file.getMetaString("avro.codec"), "null")) {
          case "null" -> Compression.NONE;
          case "snappy" -> Compression.SNAPPY;
          case "bzip2" -> Compression.BZIP2;
          case "zstandard" -> Compression.ZSTD;
          default -> Compression.DEFLATE;
        };
    return detected.withCompression(codec).withSqoopRecord(AvroTypes.sqoopRecord(file.getSchema()));
  }

  @Override
  public @Nullable Batch next() {
    batch.clear();
    try {
      while (BatchLimit.STEP.fullness(batch) < 1 && file.hasNext()) {
        file.next(batch);
      }
      // The library takes a file that is cut short for one that has ended.
      if (batch.isEmpty() && file.previousSync() != input.length()) {
        throw new EOFException("it ends inside a block");
      }
    } catch (IOException | RuntimeException e) {
      throw unreadable(e);
    }
    return batch.isEmpty() ? null : batch;
  }

  private LadleException unreadable(Exception cause) {
    return DataFileReader.unreadable(location, "Avro", cause);
  }

  @Override
  public void close() throws IOException {
    try (input) {
      file.close();
    }
  }

  @Override
  public List<String> shownAsText() {
    return IntStream.range(0, fields.size())
        .filter(i -> fields.get(i).asText != null)
        .mapToObj(schema()::name)
        .toList();
  }
}
