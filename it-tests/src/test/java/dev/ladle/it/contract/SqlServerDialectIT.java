package dev.ladle.it.contract;

import dev.ladle.extractor.source.Connector;
import dev.ladle.testkit.JdbcDatabase;
import dev.ladle.testkit.Servers;
import java.util.List;

class SqlServerDialectIT extends SourceDatabaseContract {
  @Override
  JdbcDatabase newDatabase() {
    return Servers.newH2Database("MSSQLServer");
  }

  @Override
  Connector connector() {
    return new Connector(null, List.of(), "SQLServerManager", null, null, false);
  }
}
