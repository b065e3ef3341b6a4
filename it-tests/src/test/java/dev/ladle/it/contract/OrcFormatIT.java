package dev.ladle.it.contract;

import dev.ladle.common.format.FileFormat;
import dev.ladle.common.format.registry.Formats;

class OrcFormatIT extends FileFormatContract {
  @Override
  FileFormat format() {
    return Formats.ORC;
  }
}
