package dev.ladle.it.binlog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.ladle.common.model.LogPosition;
import dev.ladle.common.run.Reporter;
import dev.ladle.extractor.jdbc.connection.JdbcPool;
import dev.ladle.extractor.jdbc.connection.JdbcSession;
import dev.ladle.extractor.mysql.binlog.events.EventReader;
import dev.ladle.extractor.mysql.connection.MySqlDialect;
import dev.ladle.extractor.mysql.connection.MySqlLogin;
import dev.ladle.extractor.registry.Sources;
import dev.ladle.it.mysql.Relay;
import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.Nightly;
import dev.ladle.testkit.TestDatabase;
import java.io.IOException;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A day is called exact only where the log proves it. */
class BinlogProofIT {
  private static final List<String> ANY_LOSS = List.of("--max-deleted", "100%");
  @AutoClose private static Shop shop;
  @TempDir Path root;

  @BeforeAll
  static void start() throws IOException {
    shop = new Shop("--gtid-mode=OFF", "--enforce-gtid-consistency=OFF");
  }

  @ParameterizedTest
  @ValueSource(strings = {"OFF", "ON"})
  void aConnectionThatIsCutInsideATransactionLosesNoRow(String compressed) throws Exception {
    shop.load(
        root,
        "CREATE TABLE t (id INT PRIMARY KEY, name VARCHAR(40)); SET cte_max_recursion_depth ="
            + " 20000; INSERT INTO t WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM"
            + " n WHERE i < 20000) SELECT i, 'old' FROM n");
    shop.db.execute(
        "SET binlog_transaction_compression = "
            + compressed
            + "; UPDATE t SET name = HEX(RANDOM_BYTES(16))");
    LocalDate day = shop.midnight();
    try (Relay relay = new Relay(shop.db)) {
      relay.breakAfter(150_000, Relay.Fault.CLOSE, 1);
      Shop.assertExact(
          Ladle.run(
              "sync",
              relay.login(""),
              "--table",
              "t",
              "--changes",
              "binlog",
              "--warehouse-dir",
              root,
              "--json"),
          false);
      assertThat(relay.faultsLeft()).isZero();
    }
    assertThat(shop.stored(day, Shop.CELLS)).isEqualTo(shop.source(Shop.CELLS));
  }

  @Test
  void aPlaceBeyondWhatTheCommandCanNameIsReachedFromTheStartOfItsFile() throws Exception {
    shop.load(root, "FLUSH BINARY LOGS; " + Shop.TABLE);
    String[] end =
        shop.db.rows("SHOW BINARY LOGS").stream()
            .reduce((first, last) -> last)
            .orElseThrow()
            .split("\\|", -1);
    shop.db.execute("UPDATE t SET name = 'x'; FLUSH BINARY LOGS; DELETE FROM t");
    LogPosition.Place start = new LogPosition.Place(end[0], Long.parseLong(end[1]));
    assertThat(events(new EventReader(start, 100)))
        .isEqualTo(events(new EventReader(start)))
        .hasSizeGreaterThan(8);
  }

  private static List<String> events(EventReader reader) throws IOException {
    List<String> events = new ArrayList<>();
    try (JdbcPool pool =
            MySqlDialect.connect(
                (MySqlLogin) Sources.login(shop.db.url(), "root", null, Map.of()),
                1,
                Reporter.NONE);
        JdbcSession session = pool.session()) {
      reader.read(session, event -> events.add(event.type() + " " + event.place()));
    }
    return events;
  }

  @Test
  void aBareCommentHidesNothingAndAnotherTablesDropCostsNothing() throws Exception {
    shop.load(
        root,
        "CREATE TABLE other (id INT); CREATE TABLE t (id INT PRIMARY KEY, name INT) PARTITION BY"
            + " HASH (id) PARTITIONS 2; INSERT INTO t VALUES (1, 1), (2, 2)");
    shop.server.execute("", "DROP TABLE " + shop.db.name() + ".other");
    shop.midnight();
    Shop.assertExact(shop.sync(), false);
    shop.db.execute("--\nALTER TABLE t\n TRUNCATE PARTITION p0");
    LocalDate day = shop.midnight();
    Shop.assertExact(shop.sync(ANY_LOSS), true);
    assertThat(shop.stored(day, Shop.CELLS)).containsExactly("1|1");
  }

  @ParameterizedTest
  @CsvSource({"keep, false", "mark, false", "mark, true"})
  void aDeletedRowThatStaysHasItsLastState(String deletes, boolean history) throws Exception {
    List<Object> options =
        List.of(
            "--deletes",
            deletes,
            "--where",
            "name <> 'out'",
            history ? List.of("--history") : List.of(),
            deletes.equals("mark") ? ANY_LOSS : List.of());
    shop.load(
        root,
        "CREATE TABLE t (id VARCHAR(5) PRIMARY KEY, name VARCHAR(9)); INSERT INTO t VALUES ('1',"
            + " 'a'), ('2', 'b'), ('7', 'old')",
        options);
    shop.db.execute(
        "UPDATE t SET name = 'last' WHERE id IN ('2', '7'); INSERT INTO t VALUES ('99', 'brief'),"
            + " ('k', 'x'); UPDATE t SET id = 'K' WHERE id = 'k'; UPDATE t SET name = 'out' WHERE"
            + " id = '2'; DELETE FROM t WHERE id IN ('7', '99')");
    LocalDate day = shop.midnight();
    Shop.assertExact(shop.sync(options, "--verify"), false);
    String cells =
        "SELECT id, name, "
            + (deletes.equals("mark") ? "deleted_dt IS NOT NULL" : "id IN ('2', '7', '99')")
            + " FROM t"
            + (history ? " WHERE valid_to = '9999-12-31'" : "");
    List<String> expected =
        List.of("1|a|false", "2|last|true", "7|last|true", "99|brief|true", "K|x|false");
    assertThat(shop.stored(day, cells)).isEqualTo(expected);
    Ladle.run("rebuild", "--table", "t", "--warehouse-dir", root, "--from", day).succeeded();
    assertThat(shop.stored(day, cells)).isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(strings = {"RENAME COLUMN name TO title", "DROP COLUMN name"})
  void aColumnThatWentAfterMidnightKeepsItsValuesAndItsMask(String change) throws Exception {
    shop.load(
        root,
        "CREATE TABLE t (id INT PRIMARY KEY, name VARCHAR(9), card VARCHAR(20)); INSERT INTO t"
            + " VALUES (1, 'a', '1'), (2, 'b', '2')",
        "--mask",
        "card=last4");
    shop.db.execute("UPDATE t SET name = 'new', card = '4111111111111234' WHERE id = 1");
    LocalDate day = shop.midnight();
    shop.db.execute("ALTER TABLE t DROP COLUMN card, " + change);
    Shop.assertExact(
        shop.sync("--mask", change.contains("title") ? "title=null" : "card=last4"), false);
    assertThat(shop.stored(day, Shop.CELLS)).containsExactly("1|new", "2|b");
    assertThat(shop.stored(day, "SELECT card FROM t WHERE id = 1"))
        .singleElement()
        .asString()
        .endsWith("1234")
        .doesNotContain("4111");
  }

  @ParameterizedTest
  @ValueSource(strings = {"--binlog-do-db=shop", "--binlog-ignore-db=ops"})
  void aStatementThatAFilterLeavesOutIsNotMissed(String filter) throws Exception {
    try (Shop own = new Shop(filter)) {
      own.server.execute(
          "",
          "CREATE DATABASE shop; CREATE DATABASE ops; CREATE USER etl; GRANT SELECT ON shop.* TO"
              + " etl; GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO etl");
      own.db = new TestDatabase(own.server, "shop").execute(Shop.TABLE);
      Function<String, Ladle.Run> night =
          user ->
              Ladle.run(
                      "sync",
                      "--connect",
                      own.db.url(),
                      "--username",
                      user,
                      "--table",
                      "t",
                      "--changes",
                      "binlog",
                      "--warehouse-dir",
                      root.resolve(user),
                      "--json",
                      ANY_LOSS)
                  .succeeded();
      for (int i = 0; i < 2; i++) {
        own.midnight();
        assertThat(Stream.of("etl", "root").map(night))
            .allMatch(run -> run.out().contains("synced"));
      }
      own.midnight();
      Shop.assertExact(night.apply("root"), false);
      own.server.execute("ops", "TRUNCATE shop.t; INSERT INTO shop.t VALUES (9, 'z')");
      LocalDate day = own.midnight();
      assertThat(night.apply("etl").err()).contains("GRANT PROCESS", "[not-exact]");
      assertThat(night.apply("root").err()).contains("[not-exact]");
      for (String user : List.of("etl", "root")) {
        assertThat(Nightly.names(root.resolve(user + "/dwd_t/dt=" + day))).containsExactly("9|z");
      }
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aServerThatWasMadeFromADumpIsReadWhole(boolean afterMidnight) throws Exception {
    String[] options = {"--gtid-mode=ON", "--enforce-gtid-consistency"};
    try (Shop old = new Shop(options);
        Shop moved = new Shop(old.clock, options)) {
      old.load(root, Shop.TABLE);
      old.db.execute("UPDATE t SET name = 'dumped' WHERE id = 1");
      LocalDate day = afterMidnight ? old.midnight() : old.today;
      String name = old.db.name();
      moved.server.execute(
          "",
          "SET sql_log_bin = 0; SET GLOBAL gtid_purged = '"
              + old.db.rows("SELECT @@gtid_executed").get(0)
              + "'; CREATE DATABASE "
              + name
              + "; USE "
              + name
              + "; "
              + Shop.TABLE
              + " UPDATE t SET name = 'dumped' WHERE id = 1");
      old.db = new TestDatabase(moved.server, name);
      if (!afterMidnight) {
        old.midnight();
      }
      assertThat(Shop.periods(old.sync())).map(Shop::isExact).containsExactly(!afterMidnight);
      assertThat(old.stored(day, Shop.CELLS)).containsExactly("1|dumped", "2|b", "3|c");
      old.db.execute("UPDATE t SET name = 'later' WHERE id = 2");
      LocalDate next = old.midnight();
      Shop.assertExact(old.sync(), false);
      assertThat(old.stored(next, Shop.CELLS)).containsExactly("1|dumped", "2|later", "3|c");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"ANALYZE TABLE t", "CREATE TABLE own (id INT); INSERT INTO own VALUES (1)"})
  void aReplicasOwnTransactionProvesNothing(String local) throws Exception {
    try (Shop primary = new Shop("--server-id=1");
        Shop replica = new Shop(primary.clock, "--server-id=2")) {
      replica.server.execute(
          "",
          "CHANGE REPLICATION SOURCE TO SOURCE_HOST = '127.0.0.1', SOURCE_USER = 'root',"
              + " SOURCE_PORT = "
              + primary.server.port()
              + "; START REPLICA");
      TestDatabase written = TestDatabase.on(primary.server).execute(Shop.TABLE);
      TestDatabase read = new TestDatabase(replica.server, written.name());
      primary.db = read;
      primary.root = root;
      primary.midnight();
      written.execute("UPDATE t SET name = 'first' WHERE id = 1");
      await().ignoreExceptions().until(() -> read.rows(Shop.CELLS).contains("1|first"));
      Shop.assertExact(primary.sync(), true);
      read.execute("STOP REPLICA");
      primary.at("20:00");
      written.execute("UPDATE t SET name = 'behind' WHERE id = 2");
      primary.midnight();
      read.execute(local);
      assertThat(Shop.periods(primary.sync())).map(Shop::isExact).containsExactly(false);
      LocalDate day = primary.midnight();
      written.execute("UPDATE t SET name = 'after' WHERE id = 3");
      read.execute("START REPLICA");
      await().until(() -> read.rows(Shop.CELLS).contains("3|after"));
      Shop.assertExact(primary.sync(), false);
      assertThat(primary.stored(day, Shop.CELLS)).containsExactly("1|first", "2|behind", "3|c");
    }
  }

  @Test
  void turningGtidsOnCostsOneReload() throws Exception {
    try (Shop own = new Shop("--gtid-mode=OFF", "--enforce-gtid-consistency")) {
      own.load(root, Shop.TABLE);
      own.db.execute(
          "UPDATE t SET name = 'anonymous' WHERE id = 1; SET GLOBAL gtid_mode = OFF_PERMISSIVE; SET"
              + " GLOBAL gtid_mode = ON_PERMISSIVE; SET GLOBAL gtid_mode = ON");
      own.midnight();
      Shop.assertExact(own.sync(), true);
      own.db.execute("UPDATE t SET name = 'numbered' WHERE id = 2");
      LocalDate day = own.midnight();
      Shop.assertExact(own.sync(), false);
      assertThat(own.stored(day, Shop.CELLS)).containsExactly("1|anonymous", "2|numbered", "3|c");
    }
  }

  @Test
  void theRetentionOfRdsCounts() throws Exception {
    try (Shop own = new Shop()) {
      own.server.execute(
          "mysql",
          "CREATE TABLE rds_configuration (name TEXT, value TEXT); INSERT INTO rds_configuration"
              + " VALUES ('binlog retention hours', '3')");
      own.load(root, Shop.TABLE);
      own.midnight();
      assertThat(own.sync().succeeded().err()).contains("180 minutes", "rds_set_configuration");
    }
  }

  @Test
  void aTableGoesOnWithTheLogUntilItIsToldOtherwise() throws Exception {
    shop.load(root, Shop.TABLE);
    shop.midnight();
    Shop.assertExact(shop.run("sync"), false);
    shop.midnight();
    assertThat(
            Shop.periods(shop.run("sync", "--changes", "window")).get(0).get("binlog").isJsonNull())
        .isTrue();
  }

  @Test
  void aReloadThatPassesOverADeletedRowsLastStateIsNotExact() throws Exception {
    shop.load(root, Shop.TABLE, "--deletes", "keep");
    shop.db.execute("UPDATE t SET name = 'last' WHERE id = 1; TRUNCATE t");
    shop.midnight();
    Ladle.Run run = shop.sync();
    assertThat(Shop.periods(run)).noneMatch(Shop::isExact);
    assertThat(run.err()).contains("may lack its last state");

    shop.db.execute("ALTER TABLE t ADD n INT AS (id + 1)");
    shop.midnight();
    Shop.assertExact(shop.sync(), true);
  }
}
