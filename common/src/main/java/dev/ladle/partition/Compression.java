package dev.ladle.partition;

import com.github.luben.zstd.ZstdInputStream;
import com.github.luben.zstd.ZstdOutputStream;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.stream.Stream;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.CompressionCodecFactory;

/** How Parquet pages, or whole text files, are compressed. */
public enum Compression {
  NONE(""),
  SNAPPY(".snappy"),
  GZIP(".gz"),
  ZSTD(".zst"),
  BZIP2(".bz2"),
  DEFLATE(".deflate");

  private final String textSuffix;

  Compression(String textSuffix) {
    this.textSuffix = textSuffix;
  }

  /** Hadoop tells a text file's codec by its name alone, and so do we. */
  static Compression ofTextFile(String name) {
    return Stream.of(values())
        .filter(codec -> codec != NONE && name.endsWith(codec.textSuffix))
        .findFirst()
        .orElse(NONE);
  }

  String textSuffix() {
    return textSuffix;
  }

  OutputStream compress(OutputStream text) throws IOException {
    return switch (this) {
      case NONE -> text;
      case SNAPPY -> new SnappyBlocks.Output(text);
      // Hadoop's zstd needs its native library; the frames are the same.
      case ZSTD -> new ZstdOutputStream(text).setChecksum(true);
      case GZIP, BZIP2, DEFLATE -> HadoopCodecs.named(name()).createOutputStream(text);
    };
  }

  InputStream decompress(InputStream file) throws IOException {
    return switch (this) {
      case NONE -> file;
      case SNAPPY -> new SnappyBlocks.Input(file);
      case ZSTD -> new ZstdInputStream(file);
      // Hadoop's reader passes over a damaged block in search of the next.
      case BZIP2 -> new BZip2CompressorInputStream(new BufferedInputStream(file), true);
      case GZIP, DEFLATE -> HadoopCodecs.named(name()).createInputStream(file);
    };
  }

  /** A class of its own, so that plain text never loads Hadoop. */
  private static final class HadoopCodecs {
    private static final CompressionCodecFactory FACTORY =
        new CompressionCodecFactory(new Configuration(false));

    static CompressionCodec named(String name) {
      return FACTORY.getCodecByName(name);
    }
  }
}
