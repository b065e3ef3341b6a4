package dev.ladle.it.contract;

import dev.ladle.tables.Table;
import dev.ladle.tables.iceberg.IcebergTable;
import dev.ladle.testkit.Disk;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;

class IcebergTableIT extends TableContract {
  @TempDir Path temporary;

  @Override
  Table newTable() throws IOException {
    return IcebergTable.at(Disk.LOCAL.newDirectory(temporary));
  }
}
