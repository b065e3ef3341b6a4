package dev.ladle.it.contract;

import dev.ladle.formats.Compression;
import dev.ladle.formats.FileFormat;
import dev.ladle.formats.registry.Formats;

class AvroFormatIT extends FileFormatContract {
  @Override
  FileFormat format() {
    return Formats.AVRO.withCompression(Compression.SNAPPY);
  }
}
