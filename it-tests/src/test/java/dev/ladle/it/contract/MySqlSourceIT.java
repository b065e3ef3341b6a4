package dev.ladle.it.contract;

import dev.ladle.extractor.registry.Sources;
import dev.ladle.extractor.source.Login;
import dev.ladle.testkit.TestDatabase;
import java.util.Map;

class MySqlSourceIT extends SourceDatabaseContract {
  @Override
  Login newDatabase() throws Exception {
    return Sources.login(TestDatabase.create().url(), "root", null, Map.of());
  }

  @Override
  String wallClockType() {
    return "DATETIME";
  }
}
