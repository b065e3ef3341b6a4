package dev.ladle.it.contract;

import dev.ladle.tables.Table;
import dev.ladle.tables.iceberg.IcebergTable;
import dev.ladle.testkit.Disk;
import java.io.IOException;
import java.nio.file.Path;

class IcebergTableOnS3IT extends TableContract {
  @Override
  Table newTable() throws IOException {
    return IcebergTable.at(Disk.S3.newDirectory(Path.of("/")));
  }
}
