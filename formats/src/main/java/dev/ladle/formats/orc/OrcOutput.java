package dev.ladle.formats.orc;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.BatchCodec;
import dev.ladle.common.rows.Key;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.rows.Vector;
import dev.ladle.formats.Compression;
import dev.ladle.formats.DataFileWriter;
import dev.ladle.formats.KeyBounds;
import dev.ladle.formats.RowGroup;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.CRC32;
import java.util.zip.CheckedOutputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.orc.CompressionKind;
import org.apache.orc.MemoryManager;
import org.apache.orc.OrcConf;
import org.apache.orc.OrcFile;
import org.apache.orc.TypeDescription;
import org.apache.orc.Writer;
import org.apache.orc.storage.ql.exec.vector.VectorizedRowBatch;
import org.jspecify.annotations.Nullable;

/** An ORC file being written, one stripe for each call. */
final class OrcOutput implements DataFileWriter {
  /** This property holds each stripe's CRC-32, and its size in memory. */
  static final String STRIPES = "ladle.stripes";

  private static final int BUFFER_BYTES = 256 << 10;
  private static final int LEAST_BUFFER_BYTES = 4 << 10;

  /** The library has several buffers for each column, so those of a wide table are smaller. */
  private static final int BUFFER_BYTES_OF_A_ROW = 8 << 20;

  private static final int TRIAL_ROWS = 10_000;

  private final OutputStream out;
  private final CRC32 crc = new CRC32();
  private final Schema schema;
  private final CompressionKind codec;
  private final StripeEnder stripeEnder = new StripeEnder();
  private final TypeDescription type;
  private final VectorizedRowBatch rows;
  private final ByteArrayOutputStream stripes = new ByteArrayOutputStream();
  private final @Nullable Key key;
  private final @Nullable Batch keyBounds;
  private @Nullable Writer writer;

  /**
   * The library ends a stripe when its memory manager takes the memory away, and offers no other
   * way.
   */
  private static final class StripeEnder implements MemoryManager {
    private @Nullable Callback writer;

    @Override
    public void addWriter(Path path, long requested, Callback callback) {
      writer = callback;
    }

    @Override
    public void removeWriter(Path path) {}

    @Override
    @SuppressWarnings("deprecation") // The interface still demands it.
    public void addedRow(int count) {}

    void endStripe() throws IOException {
      requireNonNull(writer).checkMemory(-1);
      writer.checkMemory(1);
    }
  }

  OrcOutput(OutputStream out, Schema schema, Compression compression, @Nullable Key key) {
    this.schema = schema;
    this.key = key;
    this.keyBounds = key == null ? null : new Batch(key.schema());
    this.codec = OrcTypes.codec(compression);
    this.type = OrcTypes.of(schema);
    this.rows = OrcVectors.newBatch(type);
    this.out = out;
  }

  /** Begins the file at its first use, so that its first rows can choose the encodings. */
  private Writer open(Supplier<String> withoutDictionary) throws IOException {
    if (writer != null) {
      return writer;
    }
    Configuration settings = new Configuration(false);
    OrcConf.ROWS_BETWEEN_CHECKS.setLong(settings, 0);
    OrcConf.STRIPE_ROW_COUNT.setLong(settings, Integer.MAX_VALUE);
    OrcConf.DIRECT_ENCODING_COLUMNS.setString(settings, withoutDictionary.get());
    writer =
        OrcFile.createWriter(
            OrcFiles.PATH,
            OrcFile.writerOptions(settings)
                .fileSystem(OrcFiles.writingTo(new CheckedOutputStream(out, crc)))
                .setSchema(type)
                .compress(codec)
                .bufferSize(bufferBytes())
                .enforceBufferSize()
                .stripeSize(1L << 40)
                .blockSize(1L << 40)
                .blockPadding(false)
                .memory(stripeEnder)
                .useUTCTimestamp(true)
                .setProlepticGregorian(true));
    return writer;
  }

  private int bufferBytes() {
    return Math.max(
        LEAST_BUFFER_BYTES,
        Math.min(BUFFER_BYTES, Integer.highestOneBit(BUFFER_BYTES_OF_A_ROW / schema.size())));
  }

  /**
   * Names the text columns whose values hardly repeat. The library would try a dictionary for them
   * in every stripe.
   */
  private String mostlyDistinct(Batch batch, int from) {
    return IntStream.range(0, schema.size())
        // The library reads other names as paths, so it is left to try those.
        .filter(
            i -> schema.type(i).holdsBytes() && type.getFieldNames().get(i).matches("[a-z]\\w*"))
        .filter(i -> isMostlyDistinct(batch.column(i), from))
        .mapToObj(type.getFieldNames()::get)
        .collect(Collectors.joining(","));
  }

  private static boolean isMostlyDistinct(Vector column, int from) {
    List<ByteBuffer> sample =
        IntStream.range(from, Math.min(column.size(), from + TRIAL_ROWS))
            .filter(row -> !column.isNull(row))
            .mapToObj(
                row ->
                    ByteBuffer.wrap(
                        column.heap().array(),
                        Vector.offsetOf(column.value(row)),
                        Vector.lengthOf(column.value(row))))
            .toList();
    return sample.size() > TRIAL_ROWS / 4 && new HashSet<>(sample).size() > sample.size() * 0.9;
  }

  @Override
  public void write(Batch batch, int from, int to) throws IOException {
    Writer file = open(() -> mostlyDistinct(batch, from));
    crc.reset();
    for (int start = from; start < to; start += rows.getMaxSize()) {
      rows.reset();
      rows.size = Math.min(rows.getMaxSize(), to - start);
      for (int i = 0; i < schema.size(); i++) {
        OrcVectors.toOrc(batch.column(i), start, rows.size, rows.cols[i], schema.name(i));
      }
      file.addRowBatch(rows);
    }
    stripeEnder.endStripe();
    noteStripe(batch.memoryBytes() * (to - from) / batch.size());
    if (key != null && keyBounds != null) {
      keyBounds.addRow(key.of(batch), from);
      keyBounds.addRow(key.of(batch), to - 1);
    }
  }

  private void noteStripe(long memoryBytes) {
    stripes.writeBytes(
        ByteBuffer.allocate(16).putLong(crc.getValue()).putLong(memoryBytes).array());
  }

  @Override
  public boolean canCopy(RowGroup group) {
    return group instanceof OrcInput.Stripe stripe
        && stripe.hasCodec(codec, bufferBytes())
        && stripe.schema().equals(schema);
  }

  @Override
  public boolean copiesColumns() {
    return false;
  }

  @Override
  public void copy(RowGroup group, Map<Integer, Vector> replaced) throws IOException {
    if (!replaced.isEmpty()) {
      throw new IllegalArgumentException("a stripe is copied whole");
    }
    OrcInput.Stripe stripe = (OrcInput.Stripe) group;
    Writer file = open(() -> "");
    crc.reset();
    stripe.copyTo(file);
    noteStripe(stripe.memoryBytes());
    if (keyBounds != null) {
      keyBounds.addRange(group.keyBounds(keyBounds.schema()), 0, 2);
    }
  }

  @Override
  public void finish() throws IOException {
    Writer file = open(() -> "");
    if (file.getStripes().size() * 16L != stripes.size()) {
      throw new IllegalStateException("ORC made other stripes than it was asked for");
    }
    file.addUserMetadata(
        STRIPES, ByteBuffer.wrap(Base64.getEncoder().encode(stripes.toByteArray())));
    if (keyBounds != null) {
      file.addUserMetadata(
          KeyBounds.PROPERTY,
          ByteBuffer.wrap(
              Base64.getEncoder().encode(BatchCodec.encode(keyBounds, 0, keyBounds.size()))));
    }
    file.close();
  }

  @Override
  public void close() throws IOException {
    out.close();
  }
}
