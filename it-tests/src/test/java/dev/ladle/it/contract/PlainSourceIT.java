package dev.ladle.it.contract;

import dev.ladle.testkit.JdbcDatabase;
import dev.ladle.testkit.Servers;
import java.util.Map;

/**
 * Runs on Derby, or on the database that {@code LADLE_TEST_URL} names. docs/sources.md has the
 * command.
 */
class PlainSourceIT extends SourceDatabaseContract {
  @Override
  JdbcDatabase newDatabase() {
    Map<String, String> environment = System.getenv();
    String url = environment.get("LADLE_TEST_URL");
    return url == null
        ? Servers.newDerbyDatabase()
        : new JdbcDatabase(
            url,
            environment.getOrDefault("LADLE_TEST_USER", ""),
            environment.getOrDefault("LADLE_TEST_PASSWORD", ""));
  }
}
