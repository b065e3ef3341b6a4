package dev.ladle.formats.orc;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.BatchLimit;
import dev.ladle.common.rows.Bytes;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.rows.Vector;
import dev.ladle.common.storage.Location;
import dev.ladle.formats.DataFileReader;
import dev.ladle.formats.KeyBounds;
import dev.ladle.formats.RowGroup;
import dev.ladle.formats.RowGroupFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import java.util.zip.CRC32;
import org.apache.orc.CompressionKind;
import org.apache.orc.Reader;
import org.apache.orc.RecordReader;
import org.apache.orc.StripeInformation;
import org.apache.orc.StripeStatistics;
import org.apache.orc.storage.ql.exec.vector.VectorizedRowBatch;
import org.jspecify.annotations.Nullable;

/** An ORC file that Ladle wrote, open for decoding or copying any stripe. */
final class OrcInput implements DataFileReader, RowGroupFile {
  private final Location location;
  private final Location.Input input;
  private final Reader file;
  private final Batch decoded;
  private final Bytes stripe;
  private final long[] checksums;
  private final long[] memoryBytes;
  private final BitSet decodedColumns = new BitSet();
  private @Nullable List<StripeStatistics> statistics;
  private @Nullable Batch keyBounds;
  private int loaded = -1;
  private long loadedAt;
  private int nextStripe;

  OrcInput(Location location, Schema schema) throws IOException {
    this(location, new Batch(schema), new Bytes());
  }

  private OrcInput(Location location, Batch decoded, Bytes stripe) throws IOException {
    this.location = location;
    this.decoded = decoded;
    this.stripe = stripe;
    this.input = location.open();
    try {
      file = OrcFiles.reader(new LoadedStripeFirst());
      if (!file.getSchema().equals(OrcTypes.of(decoded.schema()))) {
        throw new IOException("its columns are not those in the manifest");
      }
      ByteBuffer facts = ByteBuffer.wrap(metadata(OrcOutput.STRIPES));
      checksums = new long[file.getStripes().size()];
      memoryBytes = new long[checksums.length];
      for (int i = 0; i < checksums.length; i++) {
        checksums[i] = facts.getLong();
        memoryBytes[i] = facts.getLong();
      }
    } catch (IOException | RuntimeException e) {
      input.close();
      throw OrcFiles.unreadable(location, e);
    }
  }

  /**
   * Serves the library from the stripe whose checksum was checked, which also saves calls to HDFS.
   */
  private final class LoadedStripeFirst implements Location.Input {
    @Override
    public long length() {
      return input.length();
    }

    @Override
    public void readFully(long position, byte[] into, int length) throws IOException {
      if (loaded >= 0 && position >= loadedAt && position + length <= loadedAt + stripe.size()) {
        System.arraycopy(stripe.array(), (int) (position - loadedAt), into, 0, length);
      } else {
        input.readFully(position, into, length);
      }
    }

    @Override
    public void close() {}
  }

  private byte[] metadata(String key) {
    ByteBuffer value = file.getMetadataValue(key);
    byte[] bytes = new byte[value.remaining()];
    value.get(bytes);
    return Base64.getDecoder().decode(bytes);
  }

  @Override
  public Schema schema() {
    return decoded.schema();
  }

  @Override
  public List<RowGroup> groups() {
    return IntStream.range(0, checksums.length).<RowGroup>mapToObj(Stripe::new).toList();
  }

  @Override
  public RowGroupFile followedBy(Location next) throws IOException {
    close();
    return new OrcInput(next, decoded, stripe);
  }

  @Override
  public @Nullable Batch next() {
    return nextStripe == checksums.length ? null : new Stripe(nextStripe++).decodeAll();
  }

  @Override
  public void close() throws IOException {
    try (input) {
      file.close();
    }
  }

  /** One stripe, which is what other formats call a row group. */
  final class Stripe implements RowGroup {
    private final int index;
    private final StripeInformation information;

    Stripe(int index) {
      this.index = index;
      this.information = file.getStripes().get(index);
    }

    @Override
    public int rows() {
      return Math.toIntExact(information.getNumberOfRows());
    }

    @Override
    public long storedBytes() {
      return information.getLength();
    }

    long memoryBytes() {
      return memoryBytes[index];
    }

    Schema schema() {
      return decoded.schema();
    }

    @Override
    public double fullness() {
      return BatchLimit.ROW_GROUP.fullness(rows(), memoryBytes());
    }

    @Override
    public Batch keyBounds(Schema keySchema) {
      if (keyBounds == null) {
        try {
          keyBounds =
              KeyBounds.decode(metadata(KeyBounds.PROPERTY), schema(), keySchema, checksums.length);
        } catch (IOException | RuntimeException e) {
          throw OrcFiles.unreadable(location, e);
        }
      }
      return keyBounds.copy(2 * index, 2 * index + 2);
    }

    @Override
    public Vector decode(int column) {
      decode(List.of(column));
      return decoded.column(column);
    }

    @Override
    public Vector decode(int column, int from, int to) {
      Vector part = new Vector(schema().type(column));
      part.addRange(decode(column), from, to);
      decoded.column(column).clear();
      decodedColumns.clear(column);
      return part;
    }

    @Override
    public Batch decodeAll() {
      decode(IntStream.range(0, schema().size()).boxed().toList());
      // The caller may change the rows, so they do not count as decoded afterwards.
      decodedColumns.clear();
      return decoded;
    }

    private void decode(List<Integer> wanted) {
      try {
        load();
        List<Integer> columns =
            wanted.stream().filter(column -> !decodedColumns.get(column)).toList();
        boolean[] included = new boolean[schema().size() + 1];
        included[0] = true;
        for (int column : columns) {
          included[column + 1] = true;
          decoded.column(column).clear();
          decoded.column(column).reserve(rows(), 0);
          decodedColumns.set(column);
        }
        if (!columns.isEmpty()) {
          read(file.options().include(included).range(information.getOffset(), 1), columns);
        }
      } catch (IOException | RuntimeException e) {
        throw OrcFiles.unreadable(location, e);
      }
    }

    private void read(Reader.Options options, List<Integer> columns) throws IOException {
      VectorizedRowBatch stored = OrcVectors.newBatch(file.getSchema());
      try (RecordReader rows = file.rows(options)) {
        while (rows.nextBatch(stored)) {
          for (int column : columns) {
            OrcVectors.fromOrc(stored.cols[column], stored.size, decoded.column(column));
          }
        }
      }
    }

    // ORC itself has no checksums, so damage would otherwise be decoded or copied unnoticed.
    private void load() throws IOException {
      if (loaded != index) {
        loaded = -1;
        decodedColumns.clear();
        stripe.clear();
        stripe.extend(Math.toIntExact(information.getLength()));
        input.readFully(information.getOffset(), stripe.array(), stripe.size());
        CRC32 crc = new CRC32();
        crc.update(stripe.array(), 0, stripe.size());
        if (crc.getValue() != checksums[index]) {
          throw new IOException("a stripe fails its checksum");
        }
        loaded = index;
        loadedAt = information.getOffset();
      }
    }

    /** A stripe can be copied only between files whose compression buffers have one size. */
    boolean hasCodec(CompressionKind codec, int bufferBytes) {
      return file.getCompressionKind() == codec
          && (codec == CompressionKind.NONE || file.getCompressionSize() == bufferBytes);
    }

    void copyTo(org.apache.orc.Writer target) throws IOException {
      try {
        load();
        if (statistics == null) {
          statistics = file.getStripeStatistics();
        }
      } catch (IOException | RuntimeException e) {
        throw OrcFiles.unreadable(location, e);
      }
      target.appendStripe(
          stripe.array(),
          0,
          stripe.size(),
          information,
          new StripeStatistics[] {statistics.get(index)});
    }
  }
}
