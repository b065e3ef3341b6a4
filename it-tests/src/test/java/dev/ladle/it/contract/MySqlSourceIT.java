package dev.ladle.it.contract;

import dev.ladle.testkit.JdbcDatabase;
import dev.ladle.testkit.TestDatabase;

class MySqlSourceIT extends NativeSourceContract {
  @Override
  JdbcDatabase newDatabase() throws Exception {
    return new JdbcDatabase(TestDatabase.create().url(), "root", "");
  }
}
