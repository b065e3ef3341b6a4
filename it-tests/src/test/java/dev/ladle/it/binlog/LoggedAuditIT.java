package dev.ladle.it.binlog;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.testkit.Duck;
import dev.ladle.testkit.Ladle;
import java.io.IOException;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import org.apache.commons.io.file.PathUtils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The audit mends what the log does not show, and leaves alone what it shows for a later day. */
class LoggedAuditIT {
  private static final String UNLOGGED = "SET sql_log_bin = 0;";
  private static Shop shop;

  @TempDir Path root;

  @BeforeAll
  static void start() throws IOException {
    shop = new Shop();
  }

  @AfterAll
  static void stop() throws IOException {
    shop.close();
  }

  private static long mended(Ladle.Run run) {
    return Shop.periods(run).get(0).getAsJsonObject("audit").get("mended").getAsLong();
  }

  @ParameterizedTest
  @ValueSource(strings = {"drop", "mark"})
  void unloggedChangesAreMendedAndTheDayIsNotCalledExact(String deletes) throws Exception {
    shop.load(
        root,
        Shop.TABLE + "INSERT INTO t VALUES (4, 'd'), (5, 'e'), (6, 'f')",
        "--deletes",
        deletes,
        "--max-deleted=100%");
    shop.db.execute(
        "UPDATE t SET name = 'logged' WHERE id IN (1, 4); DELETE FROM t WHERE id = 2;"
            + UNLOGGED
            + "UPDATE t SET name = 'quiet' WHERE id = 1; INSERT INTO t VALUES (2, 'back'), (7,"
            + " 'g'); DELETE FROM t WHERE id IN (3, 4)");
    List<String> atMidnight = shop.source(Shop.CELLS);
    LocalDate day = shop.midnight();
    shop.db.execute(
        "UPDATE t SET name = 'later' WHERE id = 5; DELETE FROM t WHERE id = 6; INSERT INTO t VALUES"
            + " (8, 'later')");

    Ladle.Run night = shop.sync();

    String live = Shop.CELLS + (deletes.equals("mark") ? " WHERE deleted_dt IS NULL" : "");
    assertThat(shop.stored(day, live)).isEqualTo(atMidnight);
    assertThat(mended(night)).isEqualTo(5);
    assertThat(Shop.periods(night)).noneMatch(Shop::isExact);
    PathUtils.deleteDirectory(shop.snapshot(day));
    Ladle.run("rebuild", "--table=t", "--warehouse-dir", root, "--from", day, "--to", day)
        .succeeded();
    assertThat(shop.stored(day, live)).isEqualTo(atMidnight);

    LocalDate next = shop.midnight();
    Shop.assertExact(shop.sync(), false);
    assertThat(shop.stored(next, live)).isEqualTo(shop.source(Shop.CELLS));
  }

  @Test
  void aCascadeAfterMidnightIsNoDifferenceAndHidesNone() throws Exception {
    shop.load(
        root,
        """
        CREATE TABLE top (id INT PRIMARY KEY);
        CREATE TABLE mid (id INT PRIMARY KEY, top INT, FOREIGN KEY (top) REFERENCES top (id) ON DELETE CASCADE);
        CREATE TABLE t (id INT PRIMARY KEY, name VARCHAR(9), mid INT, FOREIGN KEY (mid) REFERENCES mid (id) ON DELETE CASCADE);
        INSERT INTO top VALUES (1), (2); INSERT INTO mid VALUES (1, 1), (2, 2); INSERT INTO t VALUES (1, 'a', 1), (2, 'b', 2)
        """);
    shop.db.execute(UNLOGGED + "UPDATE t SET name = 'quiet' WHERE id = 1");
    LocalDate day = shop.midnight();
    shop.db.execute("DELETE FROM top WHERE id = 2");

    assertThat(mended(shop.sync())).isEqualTo(1);

    assertThat(shop.stored(day, Shop.CELLS)).containsExactly("1|quiet", "2|b");
    LocalDate next = shop.midnight();
    Shop.assertExact(shop.sync(), false);
    assertThat(shop.stored(next, Shop.CELLS)).containsExactly("1|quiet");
  }

  @Test
  void aGapAfterMidnightPutsTheAuditOff() throws Exception {
    shop.load(root, Shop.TABLE);
    LocalDate day = shop.midnight();
    shop.db.execute("SET binlog_format = STATEMENT; UPDATE t SET name = 'later'");
    Ladle.Run night = shop.sync();
    Shop.assertExact(night, false);
    assertThat(night.err()).contains("The audit waits");
    assertThat(shop.stored(day, Shop.CELLS)).containsExactly("1|a", "2|b", "3|c");
  }

  @Test
  void anAppendTableGainsAnUnloggedRowOnce() throws Exception {
    shop.load(root, Shop.TABLE, "--mode=append");
    shop.db.execute(
        "INSERT INTO t VALUES (4, 'd'); UPDATE t SET name = 'x' WHERE id = 1;"
            + UNLOGGED
            + "INSERT INTO t VALUES (5, 'quiet')");
    shop.midnight();
    shop.db.execute("INSERT INTO t VALUES (6, 'later')");
    assertThat(mended(shop.sync())).isEqualTo(1);
    shop.midnight();
    assertThat(mended(shop.sync())).isZero();
    assertThat(Duck.query("SELECT id, name FROM '" + root + "/ods_t/*/*.parquet' ORDER BY id"))
        .containsExactly("1|a", "2|b", "3|c", "4|d", "5|quiet", "6|later");
  }

  @Test
  void aDayIsNotExactAcrossAnAlterationThatTheLogLacks() throws Exception {
    shop.load(root, Shop.TABLE);
    shop.midnight();
    shop.db.execute(UNLOGGED + "ALTER TABLE t ADD c INT DEFAULT 7; UPDATE t SET name = 'later'");

    Ladle.Run night = shop.sync();

    assertThat(night.err()).contains("the log does not show when");
    assertThat(Shop.periods(night)).noneMatch(Shop::isExact);
    shop.db.execute("SET sql_log_bin = 1");
    shop.midnight();
    Shop.assertExact(shop.sync(), false);
  }

  @Test
  void anUnloggedRenameOfAHiddenColumnIsNoBackfill() throws Exception {
    shop.load(
        root,
        "CREATE TABLE t (id INT PRIMARY KEY, email VARCHAR(20), nick VARCHAR(20)); INSERT INTO t"
            + " VALUES (1, 'ann@example.com', 'ann')",
        "--exclude-columns=email");
    shop.db.execute(
        UNLOGGED + "ALTER TABLE t DROP nick; ALTER TABLE t RENAME COLUMN email TO nick");
    LocalDate day = shop.midnight();

    shop.run("sync").refused("copied in clear");

    assertThat(shop.snapshot(day)).doesNotExist();
  }
}
