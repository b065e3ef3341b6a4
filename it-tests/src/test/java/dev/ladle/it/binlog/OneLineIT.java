package dev.ladle.it.binlog;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.testkit.Duck;
import dev.ladle.testkit.JdbcDatabase;
import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.TestDatabase;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A shop goes through ten nights of the line that names only its database and a directory. */
class OneLineIT {
  private static final int NIGHTS = 10;

  /** {@code key} and {@code value} make SQL of a number. */
  private record Kind(String name, String columns, String key, String value) {}

  private static final List<Kind> KINDS =
      List.of(
          new Kind("customers", "id INT PRIMARY KEY, v VARCHAR(40)", "%d", "'ann%d@example.com'"),
          new Kind(
              "orders",
              "id BIGINT PRIMARY KEY, v DECIMAL(9,2), created_at TIMESTAMP NULL, updated_at"
                  + " TIMESTAMP NULL",
              "%d",
              "%d.25"),
          new Kind(
              "countries", "id VARCHAR(8) PRIMARY KEY, v VARCHAR(40)", "'c%d'", "'Côte %d 😀'"),
          new Kind(
              "prices",
              "id INT, region INT NOT NULL DEFAULT 1, v INT, PRIMARY KEY (id, region)",
              "%d",
              "%d"),
          new Kind(
              "coupons",
              "id VARCHAR(20) NOT NULL UNIQUE, v DATE",
              "'K-%d'",
              "DATE '2021-01-01' + INTERVAL '%d' DAY"),
          new Kind("clicks", "id INT, v VARCHAR(20)", "%d", "'/p/%d'"),
          new Kind("tags", "id INT UNIQUE, v INT", "%d", "%d"),
          new Kind("reviews", "id INT PRIMARY KEY, v TEXT", "%d", "REPEAT('so good, ', %d)"),
          new Kind(
              "stock", "id SMALLINT PRIMARY KEY, v BIGINT, updated_at TIMESTAMP NULL", "%d", "-%d"),
          new Kind("rates", "id DECIMAL(6,1) PRIMARY KEY, v DECIMAL(20,6)", "%d.5", "%d.000001"),
          new Kind("Mixed Case", "id INT PRIMARY KEY, v CHAR(4)", "%d", "'%04d'"),
          new Kind("order", "id INT PRIMARY KEY, v INT", "%d", "NULLIF(%d, 7)"),
          new Kind("pay_202012", "id INT PRIMARY KEY, v INT", "%d", "%d"),
          new Kind("pay_202101", "id INT PRIMARY KEY, v INT", "%d", "%d"),
          new Kind("altered", "id INT PRIMARY KEY, v INT, spare INT", "%d", "%d"),
          new Kind("refilled", "id INT PRIMARY KEY, v INT", "%d", "%d"));

  private interface Midnight {
    LocalDate pass() throws IOException;
  }

  @TempDir Path root;
  private final Random random = new Random(Long.getLong("ladle.seed", 1));
  private final List<Kind> kinds = new ArrayList<>(KINDS);
  private final Set<String> others =
      new TreeSet<>(List.of("carts", "cart_items", "item_notes", "never_used"));
  private JdbcDatabase db;
  private boolean postgres;
  private int ids;

  @ParameterizedTest
  @CsvSource({
    "MySQL, --sync-binlog=0, binlog",
    "MySQL, --skip-log-bin, whole",
    "MariaDB, --sync-binlog=0, binlog"
  })
  void onMySql(String make, String option, String feed) throws Exception {
    try (Shop shop = Shop.of(make, option)) {
      db = new JdbcDatabase(TestDatabase.on(shop.server).url(), "root", "");
      nights(shop::midnight, feed);
    }
  }

  @Test
  void onPostgres() throws Exception {
    try (WalShop shop = new WalShop()) {
      postgres = true;
      db =
          shop.create(
                  root,
                  "CREATE SCHEMA crm; CREATE TABLE crm.leads (id INT PRIMARY KEY, v INT); INSERT"
                      + " INTO crm.leads VALUES (1, 1)")
              .db;
      others.add("crm.leads");
      nights(shop::midnight, "whole");
      assertThat(db.rows("SELECT 1 FROM pg_replication_slots")).isEmpty();
    }
  }

  private String quoted(String name) {
    return name.contains(".") ? name : postgres ? '"' + name + '"' : '`' + name + '`';
  }

  private void create(Kind kind) throws SQLException {
    db.execute("CREATE TABLE " + quoted(kind.name) + " (" + kind.columns + ")");
    db.execute(IntStream.range(0, 30).mapToObj(row -> insert(kind)).toArray(String[]::new));
  }

  private String insert(Kind kind) {
    return "INSERT INTO "
        + quoted(kind.name)
        + " (id, v) VALUES ("
        + kind.key.formatted(++ids)
        + ", "
        + kind.value.formatted(random.nextInt(20))
        + ")";
  }

  private void nights(Midnight midnight, String feed) throws Exception {
    for (Kind kind : kinds) {
      create(kind);
    }
    db.execute(
        "CREATE TABLE never_used (id INT PRIMARY KEY, v INT)",
        "CREATE TABLE _orders_gho (id INT PRIMARY KEY)",
        "CREATE TABLE carts (id INT PRIMARY KEY, v INT)",
        "CREATE TABLE cart_items (id INT PRIMARY KEY, v INT, FOREIGN KEY (v) REFERENCES carts (id)"
            + " ON DELETE CASCADE)",
        "CREATE TABLE item_notes (id INT PRIMARY KEY, v INT, FOREIGN KEY (v) REFERENCES cart_items"
            + " (id) ON DELETE SET NULL)");
    for (String table : List.of("carts", "cart_items", "item_notes")) {
      db.execute(
          "INSERT INTO "
              + table
              + " VALUES "
              + IntStream.rangeClosed(1, 40)
                  .mapToObj(id -> "(" + id + ", " + id + ")")
                  .collect(joining(", ")));
    }

    List<Object> place = List.of(db.login(), "--warehouse-dir", root);
    for (int night = 0; night < NIGHTS; night++) {
      change(night);
      LocalDate day = midnight.pass();
      Ladle.Run run = Ladle.run("sync", place, "--json").succeeded();

      List<String> tables = Stream.concat(kinds.stream().map(Kind::name), others.stream()).toList();
      assertThat(run.json().getAsJsonArray("tables"))
          .map(table -> table.getAsJsonObject().get("table").getAsString())
          .containsExactlyInAnyOrderElementsOf(tables);
      assertThat(run.json().getAsJsonObject("summary").get("checked").getAsInt())
          .as(run.err())
          .isEqualTo(tables.size());
      for (String table : tables) {
        String query =
            "SELECT id, v"
                + (table.equals("altered") && night >= 3
                    ? ", " + (night < 5 ? "tier" : "grade")
                    : "")
                + " FROM ";
        List<String> stored = Duck.rows(root.resolve("dwd_" + table + "/dt=" + day), query + "t");
        assertThat(stored)
            .as("%s on night %s%n%s", table, night, run.err())
            .containsExactlyInAnyOrderElementsOf(db.rows(query + quoted(table)));
      }
      if (night == 0) {
        assertThat(run.err())
            .contains(
                "clicks: Chose to replace",
                "tags: Chose to replace",
                feed.equals("binlog")
                    ? "orders: Chose the binary log"
                    : "orders: Chose a whole read");
      } else if (feed.equals("binlog")) {
        assertThat(run.json().getAsJsonObject("summary").get("exact").getAsInt()).isGreaterThan(10);
      }
    }
    Ladle.run("verify", place).succeeded();
    assertThat(Ladle.run("status", place).exited(1).err()).contains("tags has left the source");
    Ladle.run("status", place, "--exclude-tables", "tags").succeeded();
  }

  private void change(int night) throws SQLException {
    for (Kind kind : kinds) {
      List<String> keys = db.rows("SELECT id FROM " + quoted(kind.name) + " ORDER BY id");
      Supplier<String> any = () -> " WHERE id = '" + keys.get(random.nextInt(keys.size())) + "'";
      List<String> statements = new ArrayList<>(List.of(insert(kind), insert(kind)));
      for (int change = 0; change < 4; change++) {
        if (change == 2 && !postgres && random.nextInt(6) == 0) {
          statements.add("SET sql_log_bin = 0");
        }
        statements.add(
            change % 2 == 0
                ? "UPDATE "
                    + quoted(kind.name)
                    + " SET v = "
                    + kind.value.formatted(random.nextInt(20))
                    + any.get()
                : "DELETE FROM " + quoted(kind.name) + any.get());
      }
      db.execute(statements.toArray(String[]::new));
    }
    db.execute("DELETE FROM carts WHERE id = " + (night + 1));
    switch (night) {
      case 2 -> db.execute("CREATE INDEX by_v ON stock (v)", "ALTER TABLE altered DROP spare");
      case 3 -> db.execute("ALTER TABLE altered ADD tier INT DEFAULT 3");
      case 4, 7 -> {
        kinds.add(
            new Kind(
                "new_" + night,
                night == 4 ? "id INT PRIMARY KEY, v INT" : "id INT, v INT",
                "%d",
                "%d"));
        create(kinds.get(kinds.size() - 1));
      }
      case 5 -> db.execute("ALTER TABLE altered RENAME COLUMN tier TO grade");
      case 6 ->
          db.execute(
              "CREATE TABLE kept AS SELECT * FROM refilled",
              "TRUNCATE refilled",
              "INSERT INTO refilled SELECT id, v + 1 FROM kept",
              "DROP TABLE kept",
              postgres
                  ? "ALTER TABLE altered ALTER v TYPE BIGINT"
                  : "ALTER TABLE altered MODIFY v BIGINT");
      case 8 -> {
        db.execute("DROP TABLE tags");
        kinds.removeIf(kind -> kind.name.equals("tags"));
      }
      default -> {}
    }
  }
}
