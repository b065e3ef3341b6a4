package dev.ladle.it.contract;

import dev.ladle.common.storage.Location;
import dev.ladle.common.table.Table;
import dev.ladle.common.table.iceberg.IcebergTable;
import dev.ladle.common.table.iceberg.RestCatalog;
import dev.ladle.testkit.Disk;
import dev.ladle.testkit.Servers;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

class RestCatalogIT extends TableContract {
  @Override
  Table newTable() throws IOException {
    Location directory = Disk.S3.newDirectory(Path.of("/"));
    return new IcebergTable(
        directory,
        new RestCatalog(
            Servers.s3().catalog(),
            Map.of(),
            List.of("contract", "t" + directory.name().replace("-", ""))));
  }
}
