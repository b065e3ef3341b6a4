package dev.ladle.it.contract;

import dev.ladle.testkit.JdbcDatabase;
import dev.ladle.testkit.Servers;

class PostgresSourceIT extends NativeSourceContract {
  @Override
  JdbcDatabase newDatabase() throws Exception {
    return Servers.newPostgresDatabase();
  }
}
