package dev.ladle.it.contract;

import dev.ladle.testkit.JdbcDatabase;
import dev.ladle.testkit.Servers;

class FirebirdSourceIT extends SourceDatabaseContract {
  @Override
  JdbcDatabase newDatabase() throws Exception {
    return Servers.newFirebirdDatabase();
  }
}
