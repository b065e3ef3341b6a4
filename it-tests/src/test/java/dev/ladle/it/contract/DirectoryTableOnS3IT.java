package dev.ladle.it.contract;

import dev.ladle.tables.Table;
import dev.ladle.tables.directory.DirectoryTable;
import dev.ladle.testkit.Disk;
import java.io.IOException;
import java.nio.file.Path;

class DirectoryTableOnS3IT extends TableContract {
  @Override
  Table newTable() throws IOException {
    return new DirectoryTable(Disk.S3.newDirectory(Path.of("/")));
  }
}
