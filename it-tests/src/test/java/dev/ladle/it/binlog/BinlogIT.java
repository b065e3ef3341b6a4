package dev.ladle.it.binlog;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.Nightly;
import dev.ladle.testkit.Servers;
import dev.ladle.testkit.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BinlogIT {
  private static final List<String> DROP = List.of("--deletes", "drop", "--max-deleted", "100%");

  @AutoClose private static Shop shop;
  @TempDir Path root;

  @BeforeAll
  static void start() throws IOException {
    shop = new Shop();
  }

  @Test
  void missedNightsAreEachExactAndCanBeRebuilt() throws Exception {
    shop.load(root, Shop.TABLE, DROP);
    Map<LocalDate, List<String>> expected = new TreeMap<>();
    for (String change :
        List.of(
            "UPDATE t SET name = 'mon' WHERE id = 1; DELETE FROM t WHERE id = 2",
            "UPDATE t SET id = 9, name = 'tue' WHERE id = 1; FLUSH BINARY LOGS; INSERT INTO t"
                + " VALUES (2, 'back'), (5, 'brief'); DELETE FROM t WHERE id = 5",
            "BEGIN; DELETE FROM t; ROLLBACK")) {
      shop.db.execute(change);
      List<String> rows = shop.source(Shop.CELLS);
      expected.put(shop.midnight(), rows);
    }
    shop.db.execute("UPDATE t SET name = 'too late'");
    Shop.assertExact(shop.sync(DROP, "--verify"), false, false, false);
    LocalDate first = expected.keySet().iterator().next();
    assertThat(Nightly.names(root.resolve("ods_t/dt=" + first))).containsExactly("1|mon");
    for (int round = 0; round < 2; round++) {
      for (LocalDate day : expected.keySet()) {
        assertThat(shop.stored(day, Shop.CELLS)).isEqualTo(expected.get(day));
      }
      Ladle.run("rebuild", "--table", "t", "--warehouse-dir", root, "--from", first).succeeded();
    }
    shop.midnight();
    Shop.assertExact(shop.sync(DROP), false);
  }

  @Test
  void theFirstLoadTakesBackWhatCameAfterMidnight() throws Exception {
    shop.root = root;
    shop.db = TestDatabase.on(shop.server).execute(Shop.TABLE);
    LocalDate day = shop.midnight();
    shop.db.execute(
        "UPDATE t SET name = 'x' WHERE id = 1; UPDATE t SET id = 7 WHERE id = 1; DELETE FROM t"
            + " WHERE id = 2; INSERT INTO t VALUES (4, 'd'), (2, 'again')");
    Shop.assertExact(shop.sync(), true);
    assertThat(shop.stored(day, Shop.CELLS)).containsExactly("1|a", "2|b", "3|c");
  }

  @Test
  void hoursAndOpenPeriodsAreCutTheSameWay() throws Exception {
    shop.load(root, Shop.TABLE, "--period", "hour", "--as-textfile");
    shop.db.execute("UPDATE t SET name = 'open' WHERE id = 1");
    Shop.assertExact(shop.sync("--dt", "today"), false);
    shop.db.execute("UPDATE t SET name = 'zero' WHERE id = 2");
    shop.at("01:00").db.execute("UPDATE t SET name = 'one' WHERE id = 2");
    shop.at("02:10").db.execute("UPDATE t SET name = 'two' WHERE id = 2");
    Shop.assertExact(shop.sync(), false, false);
    assertThat(
            Ladle.run("cat", root.resolve("ods_t/dt=" + shop.today + "/hr=00"), "--format", "csv")
                .out()
                .lines())
        .containsExactly("id,name", "1,open", "2,zero");
    assertThat(
            Ladle.run("cat", shop.snapshot(shop.today).resolve("hr=01"), "--format", "csv").out())
        .contains("2,one");
  }

  @Test
  void aWindowSwitchesOverAndBackWithItsHistory() throws Exception {
    shop.root = root;
    shop.db =
        TestDatabase.on(shop.server)
            .execute(Shop.TABLE + "ALTER TABLE t ADD u DATETIME DEFAULT NOW() ON UPDATE NOW()");
    LocalDate day = null;
    for (String changes : List.of("window", "binlog", "binlog", "window")) {
      shop.db.execute("UPDATE t SET name = '" + shop.today + "', u = u WHERE id = 1");
      day = shop.midnight();
      shop.run("sync", "--changes", changes, "--check-column", "u", "--history", "--verify")
          .succeeded();
    }
    assertThat(shop.stored(day, "SELECT count(DISTINCT name) FROM t WHERE id = 1"))
        .containsExactly("4");
  }

  @Test
  void filtersMasksAndAddedColumnsFollowTheServersOwnRules() throws Exception {
    Path key = Files.writeString(root.resolve("key"), "0123456789abcdef".repeat(4));
    List<Object> options =
        List.of(
            "--deletes",
            "mark",
            "--max-deleted",
            "100%",
            "--where",
            "t.name <> 'GONE' AND kind < 3 AND seen > '2000-01-01' AND amount >= 0",
            "--mask",
            "id=hash,phone=last4",
            "--mask-key-file",
            key,
            "--rename-column",
            "name=label",
            "--add-column",
            "twice=amount * 2",
            "--add-column",
            "region='eu'",
            "--as-orcfile");
    shop.load(
        root,
        "CREATE TABLE t (id INT PRIMARY KEY, name VARCHAR(20), phone CHAR(9), kind ENUM('z', 'y',"
            + " 'x'), seen TIMESTAMP(3), amount DECIMAL(5,2)); INSERT INTO t VALUES (1, 'a',"
            + " '123456789', 'z', '2020-01-01', 1), (2, 'b', NULL, 'y', '2020-01-01', 2), (3, 'c',"
            + " NULL, 'x', '2020-01-01', 3)",
        options);
    shop.db.execute(
        "UPDATE t SET name = 'góne' WHERE id = 2; UPDATE t SET kind = 'y', phone = '987654321'"
            + " WHERE id = 3; INSERT INTO t VALUES (4, 'd', NULL, 'z', '1999-01-01', 1)");
    LocalDate day = shop.midnight();
    Shop.assertExact(shop.sync(options, "--verify"), false);
    assertThat(
            Ladle.run("cat", shop.snapshot(day), "--format", "csv")
                .out()
                .lines()
                .skip(1)
                .map(line -> line.replaceAll("^\\w{64},|2020[^,]*,", "")))
        .containsExactlyInAnyOrder(
            "a,****6789,z,1.00,2.00,eu,", "b,,y,2.00,4.00,eu," + day, "c,****4321,y,3.00,6.00,eu,");
  }

  @Test
  void shardsAndTablesShareOnePass() throws Exception {
    TestDatabase db =
        TestDatabase.on(shop.server)
            .execute(
                Stream.of("s1", "s2", "a", "b")
                    .map(name -> Shop.TABLE.replaceAll("\\bt\\b", name))
                    .collect(joining()));
    Path config =
        Files.writeString(
            root.resolve("ladle.yaml"),
"""
changes: binlog
deletes: drop
max-deleted: 100%
tables:
  - a
  - b
  - table: s
    shard-tables: s[0-9]
""");
    List<Object> sync = List.of("sync", db.login(), "--config", config, "--warehouse-dir", root);
    shop.midnight();
    Ladle.run(sync).succeeded();
    db.execute(
        "UPDATE a SET name = 'A'; DELETE FROM b WHERE id > 1; DELETE FROM s1; UPDATE s2 SET id = id"
            + " + 10");
    LocalDate day = shop.midnight();
    String dumps =
        "SELECT count_star FROM performance_schema.events_statements_summary_global_by_event_name"
            + " WHERE event_name = 'statement/com/Binlog Dump'";
    long before = Long.parseLong(db.rows(dumps).get(0));
    Ladle.run(sync, "--parallel-tables", 2).succeeded();
    assertThat(Long.parseLong(db.rows(dumps).get(0)) - before)
        .as("a look at the file's first event, and the pass")
        .isBetween(1L, 2L);
    assertThat(Nightly.names(root.resolve("dwd_a/dt=" + day))).containsExactly("1|A", "2|A", "3|A");
    assertThat(Nightly.names(root.resolve("dwd_b/dt=" + day))).containsExactly("1|a");
    assertThat(Nightly.names(root.resolve("dwd_s/dt=" + day)))
        .containsExactly("11|a", "12|b", "13|c");
  }

  @Test
  void xaCountsFromItsCommitAndCompressionChangesNothing() throws Exception {
    shop.load(root, Shop.TABLE);
    String prepare =
        "SET binlog_transaction_compression = %s; XA START '%s'; UPDATE t SET name = '%<s' WHERE id"
            + " = %d; XA END '%2$s';";
    shop.db
        .execute(prepare.formatted("ON", "late", 1) + "XA PREPARE 'late'")
        .execute(prepare.formatted("OFF", "undone", 2) + "XA PREPARE 'undone'")
        .execute("XA ROLLBACK 'undone'")
        .execute(prepare.formatted("OFF", "once", 3) + "XA COMMIT 'once' ONE PHASE")
        .execute("SET binlog_transaction_compression = ON; INSERT INTO t VALUES (4, 'packed')");
    LocalDate first = shop.midnight();
    Shop.assertExact(shop.sync(), false);
    shop.db.execute("XA COMMIT 'late'");
    LocalDate second = shop.midnight();
    Shop.assertExact(shop.sync(), false);
    assertThat(shop.stored(first, Shop.CELLS)).containsExactly("1|a", "2|b", "3|once", "4|packed");
    assertThat(shop.stored(second, Shop.CELLS))
        .containsExactly("1|late", "2|b", "3|once", "4|packed");
  }

  @Test
  void verifyTakesLoggedChangesAsPendingAndFindsOthers() throws Exception {
    shop.load(root, Shop.TABLE, DROP);
    shop.db.execute(
        "UPDATE t SET name = 'new' WHERE id = 1; DELETE FROM t WHERE id = 2; INSERT INTO t VALUES"
            + " (4, 'd')");
    assertThat(shop.run("verify").succeeded().out()).contains("\"changed\":3");
    shop.db.execute("SET sql_log_bin = 0; UPDATE t SET name = 'unlogged' WHERE id = 3");
    assertThat(shop.run("verify").exited(3).out()).contains("\"different\":1");
    shop.run("verify", "--repair").succeeded();
    assertThat(shop.stored(shop.today.minusDays(1), Shop.CELLS))
        .containsExactly("1|a", "2|b", "3|unlogged");
    LocalDate day = shop.midnight();
    Shop.assertExact(shop.sync(DROP), false);
    assertThat(shop.stored(day, Shop.CELLS)).isEqualTo(shop.source(Shop.CELLS));
    assertThat(Ladle.run("status", root).succeeded().err()).contains("[log-expiry]");
  }

  @Test
  void aGateHoldsItsDayUntilFullPassesOverIt() throws Exception {
    List<String> gate = List.of("--assert", "name <> 'bad'");
    shop.load(root, Shop.TABLE, gate);
    shop.db.execute("UPDATE t SET name = 'bad' WHERE id = 1");
    shop.midnight();
    shop.db.execute("UPDATE t SET name = 'good' WHERE id = 1");
    LocalDate day = shop.midnight();
    assertThat(shop.sync(gate).exited(3).err()).contains("--full");
    Shop.assertExact(shop.sync(gate, "--full"), true);
    assertThat(shop.stored(day, Shop.CELLS)).contains("1|good");
  }

  @Test
  void aDryRunNamesEachSettingAndRightAndTheLogUsesTheUrlsTls() throws Exception {
    shop.load(
        root,
        Shop.TABLE
            + "CREATE USER plain IDENTIFIED BY 'pw' REQUIRE SSL; GRANT SELECT ON t TO plain");
    shop.midnight();
    List<Object> sync =
        List.of(
            "sync",
            "--connect",
            shop.db.url() + "?sslMode=REQUIRED",
            "--username",
            "plain",
            "--password",
            "pw",
            "--table",
            "t",
            "--changes",
            "binlog",
            "--warehouse-dir",
            root);
    shop.db.execute("SET GLOBAL binlog_row_image = MINIMAL");
    Ladle.Run dry = Ladle.run(sync, "--dry-run");
    shop.db.execute(
        "SET GLOBAL binlog_row_image = FULL; GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO"
            + " plain");
    dry.refused(
        "SET PERSIST binlog_row_image = 'FULL'",
        "GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO 'plain'@'%'");
    assertThat(Ladle.run(sync, "--dry-run").succeeded().out()).contains("would read the log");
    assertThat(Ladle.run(sync).succeeded().out()).contains("binlog     exact");
  }

  @Test
  void refusesByNameWhatTheLogCannotHonour() throws Exception {
    shop.root = root;
    shop.db = TestDatabase.on(shop.server).execute(Shop.TABLE);
    shop.sync("--where", "id IN (SELECT 1)").misused("--where", "subquery");
    shop.sync("--where", "id < DAY(NOW())").misused("--where");
    shop.sync("--merge-key", "name").misused("--merge-key");
    shop.sync("--mode", "replace").misused("--changes");
    shop.db.execute("ALTER TABLE t ADD j JSON");
    shop.sync("--where", "j->>'$.k' > 1").misused("--where", "JSON column j");
    shop.db.execute("ALTER TABLE t ENGINE = MyISAM");
    shop.sync().refused("InnoDB");
    Ladle.run(
            "sync",
            Servers.newPostgresDatabase().execute("CREATE TABLE t (id int PRIMARY KEY)").login(),
            "--table",
            "t",
            "--changes",
            "binlog",
            "--warehouse-dir",
            root)
        .refused("--changes binlog", "PostgreSQL");
    assertThat(root.resolve("dwd_t").toFile().list((directory, name) -> name.startsWith("dt=")))
        .isNullOrEmpty();
  }
}
