package dev.ladle.it.binlog;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.testkit.Duck;
import dev.ladle.testkit.TestDatabase;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An append table needs neither a key nor a stamp to follow the log. */
class LoggedAppendIT {
  private static final String TABLE =
      "CREATE TABLE t (n INT, name VARCHAR(9)); INSERT INTO t VALUES (1, 'a'), (1, 'a')";
  private static final List<String> APPEND = List.of("--mode", "append");

  @AutoClose private static Shop shop;
  @TempDir Path root;

  @BeforeAll
  static void start() throws IOException {
    shop = new Shop();
  }

  private List<String> stored(LocalDate day) throws SQLException {
    return Duck.rows(root.resolve("ods_t/dt=" + day), "FROM t ORDER BY ALL");
  }

  @Test
  void aRoundedColumnStopsTheTable() throws Exception {
    shop.root = root;
    shop.db =
        TestDatabase.on(shop.server)
            .execute(
                "CREATE TABLE t (n INT PRIMARY KEY, seen TIME(6)); INSERT INTO t VALUES (1,"
                    + " '10:00:00.7')");
    shop.midnight();
    shop.sync(APPEND).succeeded();
    shop.db.execute("ALTER TABLE t MODIFY seen TIME");
    shop.midnight();

    assertThat(shop.sync().exited(1).err()).contains("has rounded the column seen");
  }

  @Test
  void eachRowLiesOnceInTheDayOfItsCommit() throws Exception {
    shop.root = root;
    shop.db = TestDatabase.on(shop.server).execute(TABLE);
    LocalDate first = shop.midnight();
    shop.db.execute("INSERT INTO t VALUES (1, 'a'), (2, 'b')");
    Shop.assertExact(shop.sync(APPEND, "--verify"), true);
    shop.sync("--dt", "today").succeeded();
    shop.db.execute(
        "DELETE FROM t WHERE n = 2; TRUNCATE t; ALTER TABLE t RENAME COLUMN name TO title, ADD x"
            + " INT DEFAULT 7; INSERT INTO t VALUES (3, 'c', 8)");
    shop.midnight();
    shop.db.execute("SET binlog_format = STATEMENT; INSERT INTO t VALUES (4, 'd', 9)");
    shop.midnight();
    shop.db.execute("INSERT INTO t VALUES (5, 'e', 9)");
    Shop.assertExact(shop.sync("--verify"), false, true);
    assertThat(stored(first)).containsExactly("1|a", "1|a");
    assertThat(stored(first.plusDays(1))).containsExactly("1|a|7", "2|b|7", "3|c|8");
    assertThat(stored(first.plusDays(2))).containsExactly("4|d|9");

    shop.db.execute("SET sql_log_bin = 0; INSERT INTO t VALUES (6, 'f', 9)");
    assertThat(shop.run("verify").exited(3).out()).contains("\"missing\":1", "\"changed\":1");
    shop.run("verify", "--repair").succeeded();
    assertThat(stored(first.plusDays(2))).containsExactly("4|d|9", "6|f|9");
  }

  @ParameterizedTest
  @ValueSource(strings = {"hive", "iceberg"})
  void aStampedTableSwitchesOverAndNotBack(String format) throws Exception {
    shop.root = root;
    shop.db =
        TestDatabase.on(shop.server)
            .execute(TABLE + "; ALTER TABLE t ADD u DATETIME DEFAULT NOW()");
    shop.midnight();
    shop.run("sync", APPEND, "--check-column", "u", "--table-format", format).succeeded();
    for (boolean reloads : List.of(true, false)) {
      shop.db.execute("INSERT INTO t (n) VALUES (2)");
      shop.midnight();
      Shop.assertExact(shop.sync("--verify"), reloads);
    }
    assertThat(shop.run("verify").succeeded().out()).contains("\"rows\":4");
    shop.midnight();
    shop.run("sync", "--changes", "window", "--check-column", "u")
        .refused("period of their commit");
    shop.sync("--keep-increments", 3).misused("--keep-increments");
  }

  @Test
  void anErasedRowIsNotAppended() throws Exception {
    shop.load(root, TABLE, APPEND);
    shop.db.execute("INSERT INTO t VALUES (77, 'Zoe'), (2, 'b'); DELETE FROM t WHERE n = 77");
    LocalDate day = shop.midnight();
    shop.run("erase", "--where", "n = 77").succeeded();
    shop.sync().succeeded();
    assertThat(stored(day)).containsExactly("2|b");
  }

  @Test
  void postgresStillUpdatesATableWithNoKey() throws Exception {
    try (WalShop postgres = new WalShop()) {
      postgres.create(root, TABLE).sync(APPEND).succeeded();
      postgres.db.execute(
          "INSERT INTO t VALUES (1, 'a'), (2, 'b'); DELETE FROM t WHERE n = 2; UPDATE t SET n = n");
      LocalDate day = postgres.midnight();
      Shop.assertExact(postgres.sync("--verify"), false);
      assertThat(stored(day.minusDays(1))).containsExactly("1|a", "1|a");
      assertThat(stored(day)).containsExactly("1|a", "2|b");
    }
  }
}
