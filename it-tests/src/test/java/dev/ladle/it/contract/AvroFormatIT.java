package dev.ladle.it.contract;

import dev.ladle.common.format.Compression;
import dev.ladle.common.format.FileFormat;
import dev.ladle.common.format.registry.Formats;

class AvroFormatIT extends FileFormatContract {
  @Override
  FileFormat format() {
    return Formats.AVRO.withCompression(Compression.SNAPPY);
  }
}
