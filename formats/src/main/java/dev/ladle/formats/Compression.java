package dev.ladle.formats;

import java.util.Locale;
import java.util.Optional;

/** The codecs with which data files can be compressed. */
public enum Compression {
  NONE,
  SNAPPY,
  GZIP,
  ZSTD,
  BZIP2,
  DEFLATE,
  /** Text gets lzop's container. */
  LZO,
  LZ4;

  /** Takes a codec's short name, or that of Hadoop's class. */
  public static Optional<Compression> named(String codec) {
    String name =
        codec.strip().replaceFirst(".*\\.", "").toLowerCase(Locale.ROOT).replaceFirst("codec$", "");
    return Optional.ofNullable(
        switch (name) {
          case "none", "uncompressed", "null" -> NONE;
          case "snappy" -> SNAPPY;
          case "gzip", "gz" -> GZIP;
          case "zstd", "zstandard" -> ZSTD;
          case "bzip2" -> BZIP2;
          case "deflate", "default", "zlib" -> DEFLATE;
          case "lzo", "lzop" -> LZO;
          case "lz4" -> LZ4;
          default -> null;
        });
  }
}
