package dev.ladle.it.contract;

import dev.ladle.formats.Compression;
import dev.ladle.formats.FileFormat;
import dev.ladle.formats.registry.Formats;

class TextFormatIT extends FileFormatContract {
  @Override
  FileFormat format() {
    return Formats.TEXT.withCompression(Compression.GZIP);
  }
}
