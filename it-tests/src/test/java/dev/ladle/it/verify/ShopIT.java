package dev.ladle.it.verify;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.testkit.Duck;
import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * One file from {@code init} carries a shop's tables through a month's end. The source is the
 * model, since no log is purged.
 */
class ShopIT {
  private static final LocalDate START = LocalDate.of(2021, 1, 27);
  private static final int NIGHTS = 9;
  private static final String STAMP =
      "updated_at DATETIME NOT NULL DEFAULT NOW() ON UPDATE NOW(), KEY (updated_at)";
  @TempDir Path root;
  private final Random random = new Random(Long.getLong("ladle.seed", 1));
  private TestDatabase db;
  private Path config;
  private int ids;
  private Instant now = START.atStartOfDay().toInstant(ZoneOffset.UTC);

  @Test
  void everyTableEqualsItsModel() throws Exception {
    db =
        TestDatabase.create()
            .execute(
                "CREATE TABLE orders (id INT PRIMARY KEY, amount DECIMAL(9,2), "
                    + STAMP
                    + "); CREATE TABLE click_log (page VARCHAR(9), created_at DATETIME DEFAULT"
                    + " NOW(), KEY (created_at)); CREATE TABLE audit (id INT PRIMARY KEY"
                    + " AUTO_INCREMENT, what VARCHAR(9)); CREATE TABLE countries (code VARCHAR(9)"
                    + " PRIMARY KEY, name VARCHAR(9)); CREATE TABLE people (id INT PRIMARY KEY,"
                    + " phone VARCHAR(20), "
                    + STAMP
                    + "); CREATE TABLE stock (id INT PRIMARY KEY, n INT, "
                    + STAMP
                    + "); CREATE TABLE pay_202012 (id INT PRIMARY KEY, amount INT, "
                    + STAMP
                    + "); CREATE TABLE pay_202101 LIKE pay_202012; INSERT INTO pay_202012 VALUES"
                    + " (1, 5, '2020-12-24')");
    configure();
    for (int night = 0; night < NIGHTS; night++) {
      LocalDate day = START.plusDays(night);
      if (day.getDayOfMonth() == 1) {
        db.execute(
            "CREATE TABLE pay_202102 LIKE pay_202101; DROP TABLE pay_202012; ALTER TABLE people ADD"
                + " passport VARCHAR(9) DEFAULT 'X'");
      }
      write(day);
      now = day.plusDays(1).atTime(0, 30).toInstant(ZoneOffset.UTC);
      if (night == 2) {
        continue;
      }
      if (night == 3) {
        db.execute(
            "SET timestamp = "
                + (now.getEpochSecond() - 2000)
                + "; INSERT INTO orders (id, amount) VALUES (0, -1)");
        assertThat(ladle("sync").exited(3).err()).contains("amount >= 0", "id=0");
        assertThat(root.resolve("w/dwd_orders/dt=" + day)).doesNotExist();
        db.execute("UPDATE orders SET amount = 1, updated_at = updated_at WHERE id = 0");
      }
      ladle("sync", "--parallel-tables", 1 + night % 3).succeeded();
      assertEqual(day);
    }
    ladle("verify", "--mask-key-file", root.resolve("key")).succeeded();
    assertThat(ladle("status").succeeded().out()).doesNotContain("failed", "gap");
  }

  private void configure() throws IOException {
    config = root.resolve("shop.yaml");
    Ladle.run("init", db.login(), "--warehouse-dir", root.resolve("w"), "--output", config)
        .succeeded();
    Files.writeString(
        config,
        "max-deleted: 100%\n"
            + Files.readString(config)
                .replace("changes: binlog", "check-column: updated_at")
                .replaceFirst(
                    "(- table: click_log\n).*", "$1    mode: append\n    check-column: created_at")
                .replaceFirst("(- table: audit\n).*", "$1    mode: append\n    check-column: id")
                .replaceFirst("(- table: countries\n).*", "$1    mode: replace")
                .replace(
                    "- table: orders\n",
                    "- table: orders\n    assert: amount >= 0\n    verify-first: true\n")
                .replace("- table: stock\n", "- table: stock\n    period: hour\n")
                .replace(
                    "- table: people\n",
                    "- table: people\n    mask: phone=last4\n    new-columns: ignore\n"));
    Files.writeString(root.resolve("key"), "0123456789abcdef0123456789abcdef");
  }

  private Ladle.Run ladle(String command, Object... more) {
    return Ladle.runAt(
        now,
        command,
        "--config",
        config,
        command.equals("status") ? List.of() : db.loginAt(now),
        List.of(more));
  }

  private void write(LocalDate day) throws SQLException {
    StringBuilder script = new StringBuilder("BEGIN;");
    String pay = "pay_" + DateTimeFormatter.ofPattern("yyyyMM").format(day);
    for (int second :
        random.ints(60, 1800, 90_000).map(any -> Math.min(any, 86_399)).sorted().toArray()) {
      int any = 1 + random.nextInt(++ids);
      script.append("SET timestamp = ").append(day.toEpochDay() * 86_400 + second).append(';');
      String change =
          switch (random.nextInt(8)) {
            case 0 ->
                "DELETE FROM orders WHERE id = %1$d; DELETE FROM countries WHERE code = 'c%2$d';";
            case 1 -> "REPLACE INTO orders (id, amount) VALUES (%1$d, %2$d);";
            case 2 -> "INSERT INTO click_log (page) VALUES ('p%2$d'), ('p%2$d');";
            case 3 -> "INSERT INTO audit (what) VALUES ('w%2$d');";
            case 4 -> "REPLACE INTO countries VALUES ('c%2$d', 'n%1$d');";
            case 5 -> "REPLACE INTO people (id, phone) VALUES (%1$d, '555-000%2$d');";
            case 6 -> "REPLACE INTO stock (id, n) VALUES (%2$d, %1$d);";
            default -> "REPLACE INTO " + pay + " (id, amount) VALUES (%1$d, %2$d);";
          };
      script.append(change.formatted(any, random.nextInt(9)));
    }
    db.execute(script + "COMMIT");
  }

  private void assertEqual(LocalDate day) throws SQLException {
    assertSame("dwd_orders/dt=" + day, "id, amount", "SELECT id, amount FROM orders");
    assertSame(
        "ods_click_log/*",
        "page, created_at::VARCHAR, dt::VARCHAR",
        "SELECT page, CONCAT(created_at), CONCAT(DATE(created_at)) FROM click_log");
    assertSame("ods_audit/*", "id, what", "SELECT * FROM audit");
    assertSame("dwd_countries/dt=" + day, "code, name", "SELECT * FROM countries");
    assertSame(
        "dwd_people/dt=" + day,
        "* EXCLUDE (updated_at, dt)",
        "SELECT id, CONCAT('****', RIGHT(phone, 4)) FROM people");
    assertSame("dwd_stock/dt=" + day + "/hr=23", "id, n", "SELECT id, n FROM stock");
    assertSame(
        "dwd_pay/dt=" + day,
        "id, amount",
        db.rows("SHOW TABLES LIKE 'pay%'").stream()
            .map(shard -> "SELECT id, amount FROM " + shard)
            .collect(joining(" UNION ALL ")));
  }

  private void assertSame(String partitions, String columns, String model) throws SQLException {
    assertThat(
            Duck.query("SELECT " + columns + " FROM '" + root + "/w/" + partitions + "/*.parquet'"))
        .as(partitions)
        .containsExactlyInAnyOrderElementsOf(db.rows(model));
  }
}
