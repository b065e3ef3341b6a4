package dev.ladle.it.contract;

import dev.ladle.it.simulation.MemoryStore;
import dev.ladle.tables.Table;
import dev.ladle.tables.iceberg.IcebergTable;
import java.io.IOException;

class IcebergTableInMemoryIT extends TableContract {
  @Override
  Table newTable() throws IOException {
    return IcebergTable.at(new MemoryStore(false).root().child("t"));
  }
}
