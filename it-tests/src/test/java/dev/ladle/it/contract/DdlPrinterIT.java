package dev.ladle.it.contract;

import dev.ladle.tables.hive.Catalog;
import dev.ladle.tables.hive.ddl.DdlPrinter;

class DdlPrinterIT extends CatalogContract {
  private final DdlPrinter printer = new DdlPrinter();

  @Override
  protected Catalog catalog() {
    return printer;
  }
}
