package dev.ladle.it.contract;

import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Storage;
import dev.ladle.tables.Table;
import dev.ladle.tables.iceberg.IcebergTable;
import dev.ladle.tables.iceberg.RestCatalog;
import dev.ladle.tables.iceberg.ServedCatalog;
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
            new ServedCatalog.Request(
                Map.of(),
                List.of("contract", "t" + directory.name().replace("-", "")),
                false,
                "",
                new Storage(Map.of()))));
  }
}
