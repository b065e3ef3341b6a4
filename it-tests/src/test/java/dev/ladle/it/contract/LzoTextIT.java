package dev.ladle.it.contract;

import dev.ladle.common.format.Compression;
import dev.ladle.common.format.FileFormat;
import dev.ladle.common.format.registry.Formats;

class LzoTextIT extends FileFormatContract {
  @Override
  FileFormat format() {
    return Formats.TEXT.withCompression(Compression.LZO);
  }
}
