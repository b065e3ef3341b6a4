package dev.ladle.it.contract;

import dev.ladle.it.simulation.MemoryStore;
import dev.ladle.tables.Table;
import dev.ladle.tables.directory.DirectoryTable;

class DirectoryTableInMemoryIT extends TableContract {
  @Override
  Table newTable() {
    return new DirectoryTable(new MemoryStore(true).root().child("t"));
  }
}
