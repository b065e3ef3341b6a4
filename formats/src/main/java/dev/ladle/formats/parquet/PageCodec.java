package dev.ladle.formats.parquet;

import com.github.luben.zstd.Zstd;
import dev.ladle.common.rows.Bytes;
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
  private PageCodec() {}

  /** Returns the compressed page: {@code scratch}, or {@code page} itself. */
  static Bytes compress(CompressionCodecName codec, Bytes page, Bytes scratch) throws IOException {
    scratch.clear();
    switch (codec) {
      case UNCOMPRESSED -> {
        return page;
      }
      case SNAPPY -> {
        scratch.extend(Snappy.maxCompressedLength(page.size()));
        scratch.truncate(Snappy.compress(page.array(), 0, page.size(), scratch.array(), 0));
      }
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
