package dev.ladle.it.binlog;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import dev.ladle.testkit.Duck;
import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.TestDatabase;
import dev.ladle.testkit.servers.LocalMySql;
import dev.ladle.testkit.servers.MySqlInstallation;
import dev.ladle.testkit.servers.SettableClock;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.Stream;

/**
 * A MySQL whose clock the test moves through 2021, and the table {@code t} in a new database for
 * each test.
 */
final class Shop implements AutoCloseable {
  static final String TABLE =
      "CREATE TABLE t (id INT PRIMARY KEY, name VARCHAR(20)); INSERT INTO t VALUES (1, 'a'), (2,"
          + " 'b'), (3, 'c');";
  static final String CELLS = "SELECT id, name FROM t";

  final SettableClock clock;
  final LocalMySql server;
  TestDatabase db;
  Path root;
  LocalDate today = LocalDate.of(2021, 1, 1);

  Shop(String... options) throws IOException {
    this(new SettableClock(), options);
  }

  Shop(SettableClock clock, String... options) throws IOException {
    this(MySqlInstallation.findServer(), clock, options);
  }

  private Shop(Path mysqld, SettableClock clock, String... options) throws IOException {
    this.clock = clock;
    at("00:30");
    server = new LocalMySql(mysqld, clock, options);
  }

  /** {@code make} is MySQL, MariaDB or 5.7. */
  static Shop of(String make, String... options) throws IOException {
    return make.equals("MySQL")
        ? new Shop(options)
        : new Shop(
            make.equals("MariaDB")
                ? MySqlInstallation.mariaDb()
                : MySqlInstallation.fromCondaForge("mysql=5.7").resolve("bin/mysqld"),
            new SettableClock(),
            Stream.concat(
                    Stream.of("--log-bin=binlog", "--binlog-format=ROW", "--server-id=1"),
                    Stream.of(options))
                .toArray(String[]::new));
  }

  Shop at(String time) throws IOException {
    clock.runFrom(today.atTime(LocalTime.parse(time)).toInstant(ZoneOffset.UTC));
    return this;
  }

  /** Moves on to the next day's small hours, and returns the day that has ended. */
  LocalDate midnight() throws IOException {
    today = today.plusDays(1);
    at("00:30");
    return today.minusDays(1);
  }

  /** Creates a database, and makes its first snapshot after midnight. */
  void load(Path warehouse, String script, Object... options) throws Exception {
    root = warehouse;
    db = TestDatabase.on(server).execute(script);
    midnight();
    assertExact(sync(options), true);
  }

  Ladle.Run sync(Object... options) {
    return run("sync", "--changes", "binlog", List.of(options));
  }

  Ladle.Run run(String command, Object... options) {
    return Ladle.run(
        command, db.login(), "--table", "t", "--warehouse-dir", root, "--json", List.of(options));
  }

  static List<JsonObject> periods(Ladle.Run run) {
    return run
        .succeeded()
        .json()
        .getAsJsonArray("tables")
        .get(0)
        .getAsJsonObject()
        .getAsJsonArray("days")
        .asList()
        .stream()
        .map(JsonElement::getAsJsonObject)
        .toList();
  }

  static boolean isExact(JsonObject period) {
    return period.getAsJsonObject("binlog").get("exact").getAsBoolean();
  }

  /** Expects each period of the run to be exact, and to have read the table or not. */
  static void assertExact(Ladle.Run run, Boolean... fullReads) {
    assertThat(periods(run))
        .as(run.err())
        .allMatch(Shop::isExact)
        .map(period -> period.get("fullRead").getAsBoolean())
        .containsExactly(fullReads);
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
