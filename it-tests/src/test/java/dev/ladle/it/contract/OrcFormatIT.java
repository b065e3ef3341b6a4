package dev.ladle.it.contract;

import dev.ladle.formats.FileFormat;
import dev.ladle.formats.registry.Formats;

class OrcFormatIT extends FileFormatContract {
  @Override
  FileFormat format() {
    return Formats.ORC;
  }
}
