package dev.ladle.it.binlog;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import dev.ladle.common.storage.Location;
import dev.ladle.testkit.Disk;
import dev.ladle.testkit.Duck;
import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.Nightly;
import dev.ladle.testkit.PyIceberg;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** DDL whose effect is known reads no table, and any other still gives the right one. */
class BinlogDdlIT {
  private static final String TABLE =
      """
      CREATE TABLE t (id INT PRIMARY KEY AUTO_INCREMENT, name VARCHAR(20), tax DECIMAL(5,2) NOT NULL, kind ENUM('x', 'y'), code CHAR(2), KEY k (tax));
      INSERT INTO t VALUES (1, 'a', 1.5, 'x', 'q'), (2, 'b', 2, NULL, NULL), (3, NULL, 3, 'y', 'r'), (4, 'd', 4, 'y', 's'), (5, 'e', 5, 'y', 't')
      """;

  @AutoClose private static Shop shop;
  @TempDir Path root;

  @BeforeAll
  static void start() throws IOException {
    shop = new Shop();
  }

  /**
   * Returns the source's rows and a query for the same from the copy, whose columns may be in
   * another order.
   */
  static Map.Entry<String, List<String>> cells(Shop shop) throws SQLException {
    String query = "SELECT " + String.join(", ", columns(shop)) + " FROM t";
    return Map.entry(query, shop.source(query));
  }

  private static List<String> columns(Shop shop) throws SQLException {
    return shop.source(
        "SELECT column_name FROM information_schema.columns WHERE table_schema = DATABASE() AND"
            + " table_name = 't'");
  }

  static void assertNight(Shop shop, Path root, String ddl, boolean reloads, Object... options)
      throws Exception {
    shop.load(root, TABLE, options);
    shop.db.execute(
        "UPDATE t SET name = 'before' WHERE id = 1;" + ddl + "; UPDATE t SET id = 9 WHERE id = 2");
    Map.Entry<String, List<String>> expected = cells(shop);
    LocalDate day = shop.midnight();
    shop.db.execute("UPDATE t SET id = 10 WHERE id = 3");
    Shop.assertExact(shop.sync("--verify", "--max-deleted", "100%"), reloads);
    for (int round = 0; round < 2; round++) {
      assertThat(shop.stored(day, expected.getKey())).isEqualTo(expected.getValue());
      assertThat(shop.stored(day, "SELECT column_name FROM (DESCRIBE t)")).isEqualTo(columns(shop));
      Ladle.run("rebuild", "--table", "t", "--warehouse-dir", root, "--from", day).succeeded();
    }
    shop.midnight();
    Shop.assertExact(shop.sync("--verify"), false);
  }

  static Stream<String> followed() {
    return Stream.of(
        "ALTER TABLE t COMMENT 'it''s', ADD INDEX (name), DROP INDEX k, ALGORITHM = INPLACE; CREATE"
            + " UNIQUE INDEX u ON t (code)",
        "OPTIMIZE TABLE t; ALTER TABLE t ENGINE = InnoDB ROW_FORMAT = COMPACT AUTO_INCREMENT = 50",
        "ALTER TABLE t ADD a INT FIRST, ADD b BIGINT UNSIGNED NOT NULL DEFAULT 18446744073709551615"
            + " AFTER id, ADD (c DECIMAL(6,3) DEFAULT -1.5, d INT NOT NULL)",
        "/* tool */ ALTER TABLE `t` ADD a VARCHAR(9) DEFAULT ' é''s', ADD b DATE DEFAULT"
            + " '2020-02-29', ADD c ENUM('m', 'n') NOT NULL DEFAULT 'n', ADD d TEXT NOT NULL, ADD e"
            + " DOUBLE DEFAULT 0.1, ADD f TIMESTAMP NULL",
        "ALTER TABLE t ADD a INT DEFAULT 7; UPDATE t SET a = 8 WHERE id = 4; ALTER TABLE t ALTER a"
            + " SET DEFAULT 9; ALTER TABLE t CHANGE a b BIGINT DEFAULT 3",
        "ALTER TABLE t DROP name, DROP COLUMN kind",
        "ALTER TABLE t DROP name, ADD name INT DEFAULT 4",
        "ALTER TABLE t CHANGE tax vat DECIMAL(9,3) NOT NULL COMMENT 'x' FIRST",
        "ALTER TABLE t CHANGE name code VARCHAR(20), CHANGE code name CHAR(2)",
        "ALTER TABLE t MODIFY id BIGINT NOT NULL AUTO_INCREMENT, MODIFY name TEXT, MODIFY code"
            + " CHAR(4), MODIFY kind ENUM('x', 'y', 'z')");
  }

  @ParameterizedTest
  @MethodSource("followed")
  void readsNoTable(String ddl) throws Exception {
    assertNight(shop, root, ddl, false);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ALTER TABLE t ADD a CHAR(4) DEFAULT 'x '",
        "ALTER TABLE t ADD a DECIMAL(5,2) DEFAULT 1.005",
        "ALTER TABLE t ADD a INT AS (tax * 2)",
        "ALTER TABLE t ADD a ENUM('M', 'n') DEFAULT 'm'",
        "SET sql_mode = ''; ALTER TABLE t MODIFY name VARCHAR(30) NOT NULL",
        "ALTER TABLE t MODIFY kind ENUM('w', 'x', 'y')",
        "/*!50000 ALTER TABLE t ADD a INT DEFAULT 1 */",
        "SET sql_log_bin = 0; ALTER TABLE t ADD a INT DEFAULT 1; SET sql_log_bin = 1",
        "CREATE TABLE _t_new LIKE t; ALTER TABLE _t_new ADD a INT DEFAULT 1; INSERT INTO _t_new"
            + " SELECT t.*, 2 FROM t; RENAME TABLE t TO _t_old, _t_new TO t; DROP TABLE _t_old"
      })
  void reloadsOnce(String ddl) throws Exception {
    assertNight(shop, root, ddl, true);
  }

  @ParameterizedTest
  @ValueSource(strings = {"hive", "iceberg"})
  void eachMissedDayHasItsOwnColumnsAndARenamedOneKeepsItsId(String format) throws Exception {
    shop.load(root, TABLE, "--table-format", format);
    Map<LocalDate, Map.Entry<String, List<String>>> days = new TreeMap<>();
    for (String ddl :
        List.of(
            "DO 1",
            "ALTER TABLE t RENAME COLUMN tax TO vat"
                + (format.equals("hive") ? ", RENAME COLUMN id TO n" : ""),
            "ALTER TABLE t ADD a INT DEFAULT 7, DROP kind",
            "DO 1")) {
      shop.db.execute("UPDATE t SET name = '" + shop.today + "' LIMIT 2;" + ddl);
      Map.Entry<String, List<String>> cells = cells(shop);
      days.put(shop.midnight(), cells);
    }
    shop.db.execute("ALTER TABLE t RENAME COLUMN a TO b, DROP name");
    Shop.assertExact(
        shop.sync(format.equals("hive") ? List.of() : List.of("--verify-first")),
        false,
        false,
        false,
        false);
    Location table = Disk.LOCAL.newDirectory(root).at(root.resolve("dwd_t").toString());
    for (Map.Entry<LocalDate, Map.Entry<String, List<String>>> day : days.entrySet()) {
      String query = day.getValue().getKey();
      assertThat(
              format.equals("hive")
                  ? shop.stored(day.getKey(), query)
                  : PyIceberg.rows(table, day.getKey().toString(), query))
          .containsExactlyInAnyOrderElementsOf(day.getValue().getValue());
    }
    JsonObject ids =
        Nightly.manifest(root.resolve("ods_t/dt=" + shop.today.minusDays(1)))
            .getAsJsonObject("columnIds");
    assertThat(ids.getAsJsonObject("byName").toString())
        .endsWith("\":1,\"name\":2,\"vat\":3,\"code\":5,\"a\":6}");
  }

  @Test
  void fullRowGroupsAreCopiedUnderTheirNewNames() throws Exception {
    shop.load(
        root,
        TABLE
            + ";INSERT INTO t (name, tax, code) SELECT concat('n', id), tax, code FROM t"
                .repeat(16));
    shop.db.execute(
        "ALTER TABLE t RENAME COLUMN name TO code, RENAME COLUMN code TO name, RENAME COLUMN tax TO"
            + " vat; UPDATE t SET vat = 9 WHERE id = 2");
    String query =
        "SELECT count(*), sum(vat), max(code), min(name), sum(length(code)) FROM t WHERE code >"
            + " 'a'";
    LocalDate day = shop.midnight();
    Shop.assertExact(shop.sync("--verify"), false);
    assertThat(shop.stored(day, query)).isEqualTo(shop.source(query));
  }

  @Test
  void anOpenDayKeepsTheChangesFromBeforeARename() throws Exception {
    shop.load(root, TABLE);
    shop.db.execute("UPDATE t SET tax = 11 WHERE id = 1");
    shop.sync("--dt", "today").succeeded();
    shop.db.execute(
        "ALTER TABLE t RENAME COLUMN tax TO vat, ADD a INT DEFAULT 7; UPDATE t SET vat = 12 WHERE"
            + " id = 2");
    LocalDate day = shop.midnight();
    Shop.assertExact(shop.sync(), false);
    assertThat(Duck.rows(root.resolve("ods_t/dt=" + day), "SELECT id, vat, a FROM t"))
        .containsExactly("1|11.00|7", "2|12.00|7");
    Ladle.run("rebuild", "--table", "t", "--warehouse-dir", root, "--from", day).succeeded();
    shop.run("verify").succeeded();
  }

  @Test
  void aMaskOrARuleMustFollowItsColumn() throws Exception {
    shop.load(root, TABLE, "--mask", "name=last4,new*=last4", "--rule", "tax=least");
    shop.db.execute(
        "ALTER TABLE t RENAME COLUMN name TO title, RENAME COLUMN tax TO vat, ADD new_card"
            + " VARCHAR(9) DEFAULT 'secret123'");
    LocalDate day = shop.midnight();
    shop.sync().refused("name to title", "--mask");
    shop.sync("--mask", "title=last4").refused("tax to vat", "--rule");
    Shop.assertExact(shop.sync("--mask", "title=last4", "--rule", "vat=least"), false);
    assertThat(shop.stored(day, "SELECT title, vat, new_card FROM t WHERE id = 1"))
        .containsExactly("****|1.50|****t123");
    assertThat(root.resolve("ods_t/dt=" + day + "/_ladle.json")).content().doesNotContain("secret");
  }

  @Test
  void aMaskMustFollowItsColumnThroughAGap() throws Exception {
    shop.load(root, TABLE, "--mask", "name=last4");
    shop.db.execute(
        "ALTER TABLE t RENAME COLUMN name TO title; ALTER TABLE t ADD name VARCHAR(20) DEFAULT"
            + " (concat('x', 'y')) AFTER id");
    shop.midnight();
    shop.sync().refused("name to title", "--mask");
  }

  @Test
  void aReloadsIncrementHasOnlyWhatDiffers() throws Exception {
    shop.load(root, TABLE);
    shop.db.execute(
        "SET binlog_format = STATEMENT; UPDATE t SET name = 'x' WHERE id = 1; DELETE FROM t WHERE"
            + " id = 2");
    LocalDate day = shop.midnight();
    Shop.assertExact(shop.sync(), true);
    assertThat(Nightly.names(root.resolve("ods_t/dt=" + day))).containsExactly("1|x");
    Ladle.run("rebuild", "--table", "t", "--warehouse-dir", root, "--from", day).succeeded();
    assertThat(shop.stored(day, Shop.CELLS)).isEqualTo(shop.source(Shop.CELLS));
  }
}
