package dev.ladle.it.contract;

import dev.ladle.common.run.Reporter;
import dev.ladle.extractor.source.Login;
import dev.ladle.extractor.source.SourceDatabase;
import dev.ladle.it.simulation.MemorySource;
import dev.ladle.testkit.JdbcDatabase;
import java.time.Instant;

class MemorySourceIT extends SourceDatabaseContract {
  private final MemorySource source = new MemorySource(Instant.now());

  @Override
  JdbcDatabase newDatabase() {
    return source.database();
  }

  @Override
  SourceDatabase open(Login login) {
    return source.connect(login, 4, Reporter.NONE);
  }
}
