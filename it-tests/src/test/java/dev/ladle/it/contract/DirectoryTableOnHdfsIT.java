package dev.ladle.it.contract;

import dev.ladle.common.storage.Storage;
import dev.ladle.tables.Table;
import dev.ladle.tables.directory.DirectoryTable;
import dev.ladle.testkit.Servers;
import java.io.IOException;
import java.util.Map;
import java.util.UUID;

class DirectoryTableOnHdfsIT extends TableContract {
  @Override
  Table newTable() throws IOException {
    return new DirectoryTable(
        new Storage(Map.of()).resolve(Servers.hdfs().uri("/" + UUID.randomUUID() + "/t")));
  }
}
