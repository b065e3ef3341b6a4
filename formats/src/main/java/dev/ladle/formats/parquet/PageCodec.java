package dev.ladle.formats.parquet;

import com.github.luben.zstd.Zstd;
import dev.ladle.common.rows.Bytes;
import dev.ladle.common.rows.LittleEndian;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.xerial.snappy.Snappy;

/** Compresses pages array to array, without Hadoop's codec machinery. */
final class PageCodec {
  private static final int SAMPLE_BYTES = 16 << 10;
  private static final int LEAST_SAVING = 8;

  /** Snappy's tag for plain bytes whose count, less one, follows in four bytes. */
  private static final int LONG_LITERAL = 63 << 2;

  private PageCodec() {}

  /** Returns the compressed page: {@code scratch}, or {@code page} itself. */
  static Bytes compress(CompressionCodecName codec, Bytes page, Bytes scratch) throws IOException {
    scratch.clear();
    switch (codec) {
      case UNCOMPRESSED -> {
        return page;
      }
      case SNAPPY -> snappy(page, scratch);
      case ZSTD -> scratch.add(Zstd.compress(Arrays.copyOf(page.array(), page.size())));
      case GZIP -> {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (OutputStream gzip = new GZIPOutputStream(packed)) {
          gzip.write(page.array(), 0, page.size());
        }
        scratch.add(packed.toByteArray());
      }
      default -> throw new IOException("unexpected codec " + codec);
    }
    return scratch;
  }

  /**
   * Hashes and random keys are the slowest data to pack and unpack, and hardly shrink. So a page
   * that would not lose an eighth is stored in Snappy's form for plain bytes, which is only copied.
   */
  private static void snappy(Bytes page, Bytes out) throws IOException {
    int size = page.size();
    out.extend(Snappy.maxCompressedLength(size));
    if (size < 4 * SAMPLE_BYTES
        || shrinks(page, size / 4, out)
        || shrinks(page, size - SAMPLE_BYTES, out)) {
      out.truncate(Snappy.compress(page.array(), 0, size, out.array(), 0));
      return;
    }
    out.clear();
    int rest = size;
    for (; rest >= 0x80; rest >>>= 7) {
      out.add(rest | 0x80);
    }
    out.add(rest);
    out.add(LONG_LITERAL);
    int at = out.extend(Integer.BYTES);
    LittleEndian.putInt(out.array(), at, size - 1);
    out.add(page.array(), 0, size);
  }

  private static boolean shrinks(Bytes page, int from, Bytes scratch) throws IOException {
    return Snappy.compress(page.array(), from, SAMPLE_BYTES, scratch.array(), 0)
        < SAMPLE_BYTES - SAMPLE_BYTES / LEAST_SAVING;
  }

  /** Adds a page's plain bytes to {@code into}. */
  static void decompress(CompressionCodecName codec, byte[] chunk, Page page, Bytes into)
      throws IOException {
    switch (codec) {
      case UNCOMPRESSED -> into.add(chunk, page.offset(), page.length());
      case SNAPPY -> {
        // The native code writes as many bytes as the page declares, whatever the buffer's size.
        int at = into.extend(Snappy.uncompressedLength(chunk, page.offset(), page.length()));
        Snappy.uncompress(chunk, page.offset(), page.length(), into.array(), at);
      }
      case ZSTD ->
          into.add(
              Zstd.decompress(
                  Arrays.copyOfRange(chunk, page.offset(), page.offset() + page.length()),
                  page.plainLength()));
      case GZIP -> {
        try (InputStream gzip =
            new GZIPInputStream(new ByteArrayInputStream(chunk, page.offset(), page.length()))) {
          into.add(gzip.readAllBytes());
        }
      }
      default -> throw new IOException("unexpected codec " + codec);
    }
  }
}
