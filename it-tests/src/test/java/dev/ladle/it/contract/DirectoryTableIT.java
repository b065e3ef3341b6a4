package dev.ladle.it.contract;

import dev.ladle.common.storage.LocalLocation;
import dev.ladle.tables.Table;
import dev.ladle.tables.directory.DirectoryTable;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;

class DirectoryTableIT extends TableContract {
  @TempDir Path directory;

  @Override
  Table newTable() {
    return new DirectoryTable(new LocalLocation(directory.resolve("t")));
  }
}
