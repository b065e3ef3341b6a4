package dev.ladle.it.contract;

import dev.ladle.it.simulation.MemoryStore;
import dev.ladle.tables.Table;
import dev.ladle.tables.directory.DirectoryTable;

class DirectoryTableInMemoryStoreIT extends TableContract {
  @Override
  Table newTable() {
    return new DirectoryTable(new MemoryStore(false).root().child("t"));
  }
}
