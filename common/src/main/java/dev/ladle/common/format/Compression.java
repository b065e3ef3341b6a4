package dev.ladle.common.format;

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
  LZ4
}
