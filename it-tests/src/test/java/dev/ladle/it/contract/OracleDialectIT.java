package dev.ladle.it.contract;

import dev.ladle.extractor.source.Connector;
import dev.ladle.testkit.JdbcDatabase;
import dev.ladle.testkit.Servers;
import java.util.List;

class OracleDialectIT extends SourceDatabaseContract {
  @Override
  JdbcDatabase newDatabase() {
    return Servers.newH2Database("Oracle");
  }

  @Override
  Connector connector() {
    return new Connector(null, List.of(), "OracleManager", null, null, false);
  }
}
