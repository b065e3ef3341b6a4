package dev.ladle.it.contract;

import dev.ladle.catalog.Catalog;
import dev.ladle.catalog.ddl.DdlPrinter;

class DdlPrinterIT extends CatalogContract {
  private final DdlPrinter printer = new DdlPrinter();

  @Override
  protected Catalog catalog() {
    return printer;
  }
}
