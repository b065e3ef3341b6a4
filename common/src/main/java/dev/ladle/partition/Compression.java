package dev.ladle.partition;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.stream.Stream;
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
    return this == NONE ? text : HadoopCodecs.named(name()).createOutputStream(text);
  }

  InputStream decompress(InputStream file) throws IOException {
    return this == NONE ? file : HadoopCodecs.named(name()).createInputStream(file);
  }

  /** A class of its own, so that plain text never loads Hadoop. */
  private static final class HadoopCodecs {
    private static final CompressionCodecFactory FACTORY =
        new CompressionCodecFactory(new Configuration(false));

    static CompressionCodec named(String name) {
      return FACTORY.getCodecByName(name.equals("ZSTD") ? "zstandard" : name);
    }
  }
}
