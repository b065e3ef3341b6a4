package dev.ladle.formats.text;

import com.github.luben.zstd.ZstdInputStream;
import com.github.luben.zstd.ZstdOutputStream;
import dev.ladle.formats.Compression;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.stream.Stream;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.CompressionCodecFactory;

/** Compresses whole text files as Hadoop does. */
final class TextCodecs {
  private TextCodecs() {}

  static String extension(Compression codec) {
    return switch (codec) {
      case NONE -> "";
      case SNAPPY -> ".snappy";
      case GZIP -> ".gz";
      case ZSTD -> ".zst";
      case BZIP2 -> ".bz2";
      case DEFLATE -> ".deflate";
      case LZO -> ".lzo";
      case LZ4 -> ".lz4";
    };
  }

  static Compression ofFile(String name) {
    return Stream.of(Compression.values())
        .filter(codec -> codec != Compression.NONE && name.endsWith(extension(codec)))
        .findFirst()
        .orElse(Compression.NONE);
  }

  static OutputStream compress(Compression codec, OutputStream text) throws IOException {
    return switch (codec) {
      case NONE -> text;
      case SNAPPY -> new SnappyBlocks.Output(text);
      case LZO -> Lzop.compress(text);
      case LZ4 -> throw new IOException("Ladle writes no lz4 text");
      // Hadoop's zstd needs its native library, and the frames are the same.
      case ZSTD -> new ZstdOutputStream(text).setChecksum(true);
      case GZIP, BZIP2, DEFLATE -> HadoopCodecs.named(codec.name()).createOutputStream(text);
    };
  }

  static InputStream decompress(Compression codec, InputStream file) throws IOException {
    return switch (codec) {
      case NONE -> file;
      case SNAPPY -> new SnappyBlocks.Input(file);
      case LZO -> Lzop.decompress(file);
      case LZ4 -> throw new IOException("Ladle reads no lz4 text");
      case ZSTD -> new ZstdInputStream(file);
      // Hadoop's reader skips a damaged block without an error.
      case BZIP2 -> new BZip2CompressorInputStream(new BufferedInputStream(file), true);
      case GZIP, DEFLATE -> HadoopCodecs.named(codec.name()).createInputStream(file);
    };
  }

  /** This is a separate class so that plain text never loads Hadoop. */
  private static final class HadoopCodecs {
    private static final CompressionCodecFactory FACTORY =
        new CompressionCodecFactory(new Configuration(false));

    static CompressionCodec named(String name) {
      return FACTORY.getCodecByName(name);
    }
  }
}
