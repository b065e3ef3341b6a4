package dev.ladle.it.binlog;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.testkit.TestDatabase;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Statement;
import java.time.LocalDate;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What only MariaDB's log has. */
class MariaDbLogIT {
  @AutoClose private static Shop shop;
  @TempDir Path root;

  @BeforeAll
  static void start() throws IOException {
    shop = Shop.of("MariaDB", "--log-bin-compress", "--log-bin-compress-min-len=10");
  }

  @ParameterizedTest
  @MethodSource("dev.ladle.it.binlog.BinlogDdlIT#followed")
  void ddlReadsNoTable(String ddl) throws Exception {
    BinlogDdlIT.assertNight(shop, root, ddl, false);
  }

  @Test
  void itsOwnTypesComeAsFromASelect() throws Exception {
    String cells = "SELECT id, CONCAT(a, ''), CONCAT(b, ''), j, note FROM t";
    shop.load(
        root,
        "CREATE TABLE t (id UUID PRIMARY KEY, a INET6, b INET4, j JSON, note TEXT, UNIQUE (note))",
        "--max-deleted",
        "100%");
    shop.db.execute(
        "INSERT INTO t VALUES ('123e4567-e89b-12d3-a456-426655440000', '::ffff:1.2.3.0',"
            + " '10.0.0.0', '{\"a\":  1.0}', 'x'), ('00000000-0000-0000-0000-000000000000',"
            + " '2001:db8::', '0.0.0.0', '1', 'y'), (UUID(), '::', '1.1.1.1', NULL, NULL); DELETE"
            + " FROM t WHERE note IS NULL");
    LocalDate day = shop.midnight();
    Shop.assertExact(shop.sync("--verify"), false);
    assertThat(shop.stored(day, cells)).hasSize(2).isEqualTo(shop.source(cells));
  }

  @Test
  void aTransactionCountsFromItsCommit() throws Exception {
    shop.load(root, Shop.TABLE);
    shop.db.execute(
        "XA START 'x', 'y'; UPDATE t SET name = 'xa' WHERE id = 1; XA END 'x', 'y'; XA PREPARE 'x',"
            + " 'y'");
    LocalDate first;
    try (Connection open = shop.db.connect();
        Statement statement = open.createStatement()) {
      statement.execute("BEGIN; UPDATE t SET name = 'late' WHERE id = 2");
      shop.db.execute("UPDATE t SET name = 'early' WHERE id = 3");
      first = shop.midnight();
      statement.execute("COMMIT");
    }
    Shop.assertExact(shop.sync(), false);
    shop.db.execute("XA COMMIT 'x', 'y'");
    LocalDate second = shop.midnight();
    Shop.assertExact(shop.sync(), false);
    assertThat(shop.stored(first, Shop.CELLS)).containsExactly("1|a", "2|b", "3|early");
    assertThat(shop.stored(second, Shop.CELLS)).containsExactly("1|xa", "2|late", "3|early");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SET binlog_alter_two_phase = 1; ALTER TABLE t ADD a INT DEFAULT 1",
        "SET STATEMENT lock_wait_timeout = 9 FOR ALTER TABLE t ADD a INT DEFAULT 1",
        "ALTER IGNORE TABLE t ADD UNIQUE (kind)"
      })
  void otherDdlReloads(String ddl) throws Exception {
    BinlogDdlIT.assertNight(shop, root, ddl, true);
  }

  @Test
  void whatCannotBeReadIsRefusedByName() throws Exception {
    shop.root = root;
    shop.db =
        TestDatabase.on(shop.server)
            .execute("CREATE TABLE t (id INT PRIMARY KEY) WITH SYSTEM VERSIONING");
    shop.sync().refused("system-versioned");
    shop.db.execute("DROP TABLE t; CREATE TABLE t (id INT PRIMARY KEY, note TEXT COMPRESSED)");
    shop.sync().refused("COMPRESSED column note");
  }
}
