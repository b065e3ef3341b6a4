package dev.ladle.it.binlog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.Nightly;
import dev.ladle.testkit.TestDatabase;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the log does not show must never be silent. */
class BinlogGapsIT {
  private static final List<String> DROP = List.of("--deletes", "drop", "--max-deleted", "100%");
  private static final String CELLS = "SELECT id, name, parent, CONCAT(j, '') FROM t";
  private static final String TABLES =
      """
      CREATE TABLE top (id INT PRIMARY KEY);
      CREATE TABLE p (id INT PRIMARY KEY, note INT, top INT, FOREIGN KEY (top) REFERENCES top (id) ON DELETE CASCADE);
      CREATE TABLE t (id INT PRIMARY KEY, name VARCHAR(20), parent INT, j JSON NOT NULL,
        FOREIGN KEY (parent) REFERENCES p (id) ON DELETE CASCADE ON UPDATE SET NULL);
      CREATE TABLE other (id INT, t INT);
      CREATE TABLE plain (id INT) ENGINE = MyISAM;
      CREATE TRIGGER spread AFTER INSERT ON other FOR EACH ROW UPDATE t SET name = 'trigger' WHERE id = NEW.id;
      INSERT INTO top VALUES (1); INSERT INTO p VALUES (1, 0, 1), (2, 0, NULL);
      INSERT INTO t VALUES (1, 'a', 1, JSON_OBJECT('k', 1, 'pad', REPEAT('x', 200))), (2, 'b', 2, '1')
      """;

  @AutoClose private static Shop shop;
  @TempDir Path root;

  @BeforeAll
  static void start() throws IOException {
    // With GTIDs, as in MySQL 9 by default, the server refuses one of these changes.
    shop = new Shop("--gtid-mode=OFF", "--enforce-gtid-consistency=OFF");
  }

  static Stream<String> unlogged() {
    return Stream.of(
        "TRUNCATE t; INSERT INTO t VALUES (5, 'e', 1, '1')",
        "SET binlog_format = STATEMENT; UPDATE t SET name = 'secret'",
        "SET binlog_format = STATEMENT; INSERT INTO other VALUES (1, 1)",
        "SET binlog_row_image = MINIMAL; UPDATE t SET name = 'x'",
        "SET binlog_row_value_options = PARTIAL_JSON; UPDATE t SET j = JSON_SET(j, '$.k', 2) WHERE"
            + " id = 1",
        "/* tool */ ALTER TABLE `t` MODIFY name VARCHAR(30) FIRST; UPDATE t SET name = 'x'",
        "CREATE TABLE n LIKE t; INSERT INTO n VALUES (8, 'h', 1, '1'); RENAME TABLE t TO o, n TO t",
        "DELETE FROM top",
        "UPDATE p SET id = 3 WHERE id = 2",
        "BEGIN; UPDATE t SET name = 'kept' WHERE id = 1; SAVEPOINT s; UPDATE t SET name = 'undone';"
            + " INSERT INTO plain VALUES (1); ROLLBACK TO s; COMMIT");
  }

  @ParameterizedTest
  @MethodSource("unlogged")
  void duringTheDayItStillGivesTheExactTable(String change) throws Exception {
    shop.load(root, TABLES, DROP);
    shop.db.execute(change);
    List<String> expected = shop.source(CELLS);
    LocalDate day = shop.midnight();
    shop.db.execute("UPDATE t SET name = 'after midnight'");
    Ladle.Run run = shop.sync(DROP, "--verify");
    assertThat(Shop.periods(run)).as(run.err()).singleElement().matches(Shop::isExact);
    assertThat(run.err() + run.out()).doesNotContain("secret");
    assertThat(shop.stored(day, CELLS)).isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "UPDATE p SET note = 1",
        "ALTER TABLE other ADD INDEX (t)",
        "CREATE INDEX i ON t (name); ANALYZE TABLE t",
        "CREATE TABLE copy LIKE t",
        "INSERT INTO other VALUES (1, 1)"
      })
  void whatCannotHideAChangeCostsNoReload(String change) throws Exception {
    shop.load(root, TABLES, DROP);
    shop.db.execute(change);
    LocalDate day = shop.midnight();
    Shop.assertExact(shop.sync(DROP), false);
    assertThat(shop.stored(day, CELLS)).isEqualTo(shop.source(CELLS));
  }

  @Test
  void anAlterAfterMidnightLeavesTheDayBeforeExact() throws Exception {
    shop.load(root, Shop.TABLE);
    shop.db.execute("UPDATE t SET name = 'before' WHERE id = 1");
    LocalDate first = shop.midnight();
    shop.db.execute(
        "ALTER TABLE t ADD n INT DEFAULT 7 FIRST, MODIFY id BIGINT; UPDATE t SET name = 'after'");
    Shop.assertExact(shop.sync("--rule", "*=coalesce"), false);
    LocalDate second = shop.midnight();
    Shop.assertExact(shop.sync("--rule", "*=keep"), false);
    assertThat(shop.stored(first, "FROM t")).containsExactly("1|before", "2|b", "3|c");
    assertThat(shop.stored(second, "SELECT DISTINCT n FROM t")).containsExactly("7");
  }

  @Test
  void aDayThatCannotBeExactSaysSoAndTheNextIsExactAgain() throws Exception {
    shop.load(root, Shop.TABLE, DROP);
    shop.db.execute("TRUNCATE t; INSERT INTO t VALUES (4, 'd')");
    LocalDate first = shop.midnight();
    shop.db.execute("TRUNCATE t; INSERT INTO t VALUES (5, 'e')");
    LocalDate second = shop.midnight();
    shop.db.execute("INSERT INTO t VALUES (6, 'f')");
    Ladle.Run run = shop.sync(DROP);
    assertThat(Shop.periods(run)).map(Shop::isExact).containsExactly(false, true);
    assertThat(run.err()).contains(first + " is not exact", "TRUNCATE");
    assertThat(shop.snapshot(first).resolve("_ladle.json")).content().contains("notExact");
    assertThat(shop.stored(second, Shop.CELLS)).containsExactly("5|e");
  }

  @Test
  void aPurgedLogLosesNoRow() throws Exception {
    shop.load(root, Shop.TABLE, DROP);
    shop.db.execute("DELETE FROM t WHERE id = 1");
    shop.midnight();
    shop.db.execute("FLUSH BINARY LOGS; PURGE BINARY LOGS BEFORE '2100-01-01'");
    LocalDate day = shop.midnight();
    Ladle.Run run = shop.sync(DROP);
    assertThat(run.err()).contains("purged", "[not-exact]");
    assertThat(Shop.periods(run)).map(Shop::isExact).containsExactly(false, true);
    assertThat(shop.stored(day, Shop.CELLS)).containsExactly("2|b", "3|c");
  }

  @Test
  void aClockThatWasAheadHoldsNoChangeBack() throws Exception {
    try (Shop own = new Shop()) {
      own.load(root, Shop.TABLE);
      own.clock.runFrom(Instant.parse("2022-01-01T00:00:00Z"));
      own.db.execute("UPDATE t SET name = 'ahead' WHERE id = 1");
      own.at("12:00").db.execute("UPDATE t SET name = 'right' WHERE id = 2");
      LocalDate day = own.midnight();
      assertThat(own.sync().succeeded().err()).contains("out of order");
      assertThat(own.stored(day, Shop.CELLS)).containsExactly("1|ahead", "2|right", "3|c");
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void onlyGtidsSurviveAFailover(boolean gtids) throws Exception {
    String mode = "--gtid-mode=" + (gtids ? "ON" : "OFF");
    try (Shop primary = new Shop("--server-id=1", mode, "--enforce-gtid-consistency");
        Shop replica =
            new Shop(primary.clock, "--server-id=2", mode, "--enforce-gtid-consistency")) {
      replica.server.execute(
          "",
          "FLUSH BINARY LOGS; CHANGE REPLICATION SOURCE TO SOURCE_HOST = '127.0.0.1', SOURCE_USER ="
              + " 'root', SOURCE_PORT = "
              + primary.server.port()
              + "; START REPLICA");
      primary.load(root, Shop.TABLE);
      primary.db.execute(
          (gtids ? "SET @n = 0 /*!80300 , gtid_next = 'AUTOMATIC:tag' */;" : "")
              + "UPDATE t SET name = 'first' WHERE id = 1");
      primary.midnight();
      Shop.assertExact(primary.sync(), false);
      primary.db.execute("UPDATE t SET name = 'old' WHERE id = 2");
      TestDatabase promoted = new TestDatabase(replica.server, primary.db.name());
      await().ignoreExceptions().until(() -> promoted.rows(Shop.CELLS).contains("2|old"));
      promoted.execute("STOP REPLICA; RESET REPLICA ALL; UPDATE t SET name = 'new' WHERE id = 3");
      primary.db = promoted;
      LocalDate day = primary.midnight();
      if (gtids) {
        Shop.assertExact(primary.sync(), false);
        assertThat(Nightly.names(root.resolve("ods_t/dt=" + day)))
            .containsExactly("2|old", "3|new");
      } else {
        primary.sync().refused("Without GTIDs", "--full");
        Shop.assertExact(primary.sync("--full"), true);
      }
      assertThat(primary.stored(day, Shop.CELLS)).containsExactly("1|first", "2|old", "3|new");
    }
  }

  @Test
  void aLoadReplaysNothingFromBeforeItsKeyWasUnique() throws Exception {
    shop.load(root.resolve("first"), Shop.TABLE);
    shop.db.execute(
        "ALTER TABLE t MODIFY name VARCHAR(20) NOT NULL; INSERT INTO t VALUES (4, 'a'); DELETE FROM"
            + " t WHERE id = 4; CREATE UNIQUE INDEX n ON t (name)");
    shop.root = root.resolve("second");
    shop.sync("--merge-key", "name", "--dt", "today").succeeded();
    assertThat(shop.stored(shop.today, Shop.CELLS)).containsExactly("1|a", "2|b", "3|c");
  }

  @ParameterizedTest
  @ValueSource(strings = {"keep", "mark", "drop"})
  void aRespelledKeyStaysOneRow(String deletes) throws Exception {
    shop.load(
        root,
        "CREATE TABLE t (id VARCHAR(5) PRIMARY KEY, name INT); INSERT INTO t VALUES ('a', 1), ('b',"
            + " 2), ('c', 3), ('d', 4), ('e', 5)",
        "--deletes",
        deletes);
    shop.db.execute("UPDATE t SET id = 'A' WHERE id = 'a'");
    LocalDate day = shop.midnight();
    Shop.assertExact(shop.sync("--deletes", deletes, "--verify"), false);
    assertThat(shop.stored(day, "SELECT id FROM t")).containsExactly("A", "b", "c", "d", "e");
  }

  @Test
  void noDayIsExactOnceAShardIsGone() throws Exception {
    List<Object> options = List.of("--shard-tables", "s[12]", DROP);
    shop.load(
        root,
        "CREATE TABLE s1 (id INT PRIMARY KEY); CREATE TABLE s2 LIKE s1; INSERT INTO s1 VALUES (1);"
            + " INSERT INTO s2 VALUES (2)",
        options);
    shop.midnight();
    shop.midnight();
    shop.db.execute("DROP TABLE s2");
    assertThat(Shop.periods(shop.sync(options))).hasSize(2).noneMatch(Shop::isExact);
    shop.midnight();
    Shop.assertExact(shop.sync(options), false);
  }

  @Test
  void sqlThatTheLogCannotFollowIsRefused() throws Exception {
    shop.load(
        root,
        "CREATE TABLE t (id INT PRIMARY KEY, z INT(5) ZEROFILL); CREATE TABLE vip (id INT); CREATE"
            + " FUNCTION isvip(n INT) RETURNS INT READS SQL DATA RETURN n IN (SELECT id FROM vip)");
    shop.root = root.resolve("new");
    shop.sync("--where", "id IN (TABLE vip)").misused("--where", "subquery");
    shop.sync("--where", "`IsVip` (id)").misused("--where", "stored function");
    shop.sync("--add-column", "n=(SELECT COUNT(*) FROM vip)").misused("--add-column n", "subquery");
    shop.sync("--add-column", "n=CONCAT(z)").misused("ZEROFILL column z");
  }

  @Test
  void aCompressedTransactionMayBeLargerThanTheServersPackets() throws Exception {
    try (Shop small = new Shop("--max-allowed-packet=64K", "--binlog-transaction-compression=ON")) {
      small.load(root, "CREATE TABLE t (id INT PRIMARY KEY, name BLOB)");
      small.db.execute(
          "INSERT INTO t WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i <"
              + " 900) SELECT i, RANDOM_BYTES(1000) FROM n");
      LocalDate day = small.midnight();
      Shop.assertExact(small.sync("--verify"), false);
      assertThat(small.stored(day, "SELECT COUNT(*) FROM t")).containsExactly("900");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"keep", "mark"})
  void aKeyThatReturnsReplacesEverySpellingThatWasDeleted(String deletes) throws Exception {
    shop.load(
        root,
        "CREATE TABLE t (id VARCHAR(5) PRIMARY KEY, name INT); INSERT INTO t VALUES ('BOB', 1),"
            + " ('ann', 1)",
        "--deletes",
        deletes,
        deletes.equals("mark") ? List.of("--max-deleted", "100%") : List.of());
    shop.db.execute("UPDATE t SET id = 'bob' WHERE id = 'BOB'; DELETE FROM t WHERE id = 'bob'");
    shop.midnight();
    shop.sync().succeeded();

    shop.db.execute("INSERT INTO t VALUES ('bob', 3)");
    LocalDate day = shop.midnight();
    shop.sync().succeeded();
    assertThat(shop.stored(day, Shop.CELLS)).containsExactly("ann|1", "bob|3");
  }
}
