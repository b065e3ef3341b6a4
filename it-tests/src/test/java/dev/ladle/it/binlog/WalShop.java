package dev.ladle.it.binlog;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.testkit.Duck;
import dev.ladle.testkit.JdbcDatabase;
import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.servers.LocalPostgres;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;

/**
 * A PostgreSQL whose clock the test moves through 2021, and the table {@code t} in a new database
 * for each test.
 */
final class WalShop implements AutoCloseable {
  final LocalPostgres server = LocalPostgres.withSettableClock();
  JdbcDatabase db;
  Path root;
  LocalDate today = LocalDate.of(2021, 1, 1);
  private int databases;

  WalShop() throws IOException {
    midnight();
  }

  /** Moves on to the next day's small hours, and returns the day that has ended. */
  LocalDate midnight() throws IOException {
    today = today.plusDays(1);
    server.runClockFrom(today.atTime(0, 30).toInstant(ZoneOffset.UTC));
    return today.minusDays(1);
  }

  WalShop create(Path warehouse, String script) throws SQLException {
    root = warehouse;
    db = server.create("test" + ++databases).execute(script);
    return this;
  }

  void load(Path warehouse, String script, Object... options) throws Exception {
    create(warehouse, script);
    assertThat(Shop.periods(sync("--max-deleted", "100%", List.of(options))))
        .singleElement()
        .matches(period -> !Shop.isExact(period));
  }

  Ladle.Run sync(Object... options) {
    return run("sync", "--changes", "wal", List.of(options));
  }

  Ladle.Run run(String command, Object... options) {
    return Ladle.run(
        command, db.login(), "--table", "t", "--warehouse-dir", root, "--json", List.of(options));
  }

  List<String> source(String query) throws SQLException {
    return db.rows(query).stream().sorted().toList();
  }

  Path snapshot(LocalDate day) {
    return root.resolve("dwd_t/dt=" + day);
  }

  List<String> stored(LocalDate day, String query) throws SQLException {
    return Duck.rows(snapshot(day), query).stream().sorted().toList();
  }

  @Override
  public void close() throws IOException {
    server.close();
  }
}
