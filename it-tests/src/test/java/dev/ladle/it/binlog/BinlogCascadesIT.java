package dev.ladle.it.binlog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.ladle.testkit.TestDatabase;
import dev.ladle.testkit.servers.Programs;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Statement;
import java.time.LocalDate;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * MySQL logs only the parent's row, and the copy must still have the children as they were at
 * midnight.
 */
class BinlogCascadesIT {
  private static final String TABLES =
      """
      CREATE TABLE users (id BIGINT UNSIGNED PRIMARY KEY, note INT);
      CREATE TABLE orders (id INT PRIMARY KEY, user BIGINT UNSIGNED, FOREIGN KEY (user) REFERENCES users (id) ON DELETE CASCADE ON UPDATE CASCADE);
      CREATE TABLE tags (a INT, b INT, PRIMARY KEY (a, b));
      CREATE TABLE t (id INT PRIMARY KEY, parent INT, a INT, b INT, up INT,
        FOREIGN KEY (parent) REFERENCES orders (id) ON DELETE CASCADE ON UPDATE CASCADE,
        FOREIGN KEY (a, b) REFERENCES tags (a, b) ON DELETE SET NULL ON UPDATE CASCADE,
        FOREIGN KEY (up) REFERENCES t (id) ON DELETE CASCADE);
      INSERT INTO users VALUES (1, 0), (2, 0), (18446744073709551615, 0);
      INSERT INTO orders VALUES (10, 1), (11, 1), (20, 2), (30, 18446744073709551615);
      INSERT INTO tags VALUES (1, 1), (1, 2);
      INSERT INTO t VALUES (1, 10, 1, 1, NULL), (2, 11, 1, 2, NULL), (3, 20, 1, 1, NULL), (4, 30, NULL, NULL, NULL), (5, NULL, 1, 2, 1), (6, 20, NULL, NULL, 5), (7, NULL, NULL, NULL, NULL)
      """;
  private static final String CELLS = "SELECT id, parent, a, b, up FROM t";
  private static final List<String> ANY_LOSS = List.of("--max-deleted", "100%");

  @AutoClose private static Shop shop;
  @TempDir Path root;

  @BeforeAll
  static void start() throws IOException {
    shop = new Shop();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "DELETE FROM users WHERE id = 1",
        "DELETE FROM t WHERE id = 1",
        "UPDATE orders SET id = 12 WHERE id = 10; INSERT INTO orders VALUES (10, 2); INSERT INTO t"
            + " VALUES (8, 10, 1, 1, NULL); DELETE FROM orders WHERE id = 12",
        "UPDATE tags SET b = 3 WHERE b = 1; UPDATE tags SET b = 1 WHERE b = 2; DELETE FROM tags"
            + " WHERE b = 3",
        "BEGIN; UPDATE users SET id = 5 WHERE id = 1; UPDATE orders SET user = 2 WHERE id = 11;"
            + " INSERT INTO t VALUES (8, 10, 1, 1, 7); DELETE FROM users WHERE id = 5; COMMIT",
        "SET foreign_key_checks = 0; DELETE FROM users WHERE id = 1; DELETE FROM orders WHERE id ="
            + " 20",
        "REPLACE INTO orders VALUES (10, 2)",
        "ALTER TABLE orders ADD n INT FIRST; ALTER TABLE users DROP note; ALTER TABLE t RENAME"
            + " COLUMN a TO x; ALTER TABLE t RENAME COLUMN x TO a; DELETE FROM users WHERE id = 2"
      })
  void eachDayIsExactWithoutAReload(String change) throws Exception {
    shop.load(root, TABLES, ANY_LOSS);
    shop.db.execute(change);
    List<String> first = shop.source(CELLS);
    LocalDate day = shop.midnight();
    shop.db.execute("DELETE FROM users WHERE id > 100");
    Shop.assertExact(shop.sync(), false);
    shop.db.execute("DELETE FROM users WHERE id = 2");
    shop.midnight();
    Shop.assertExact(shop.sync("--verify"), false);
    assertThat(shop.stored(day, CELLS)).isEqualTo(first);
    assertThat(shop.stored(day.plusDays(1), CELLS)).isEqualTo(shop.source(CELLS));
    assertThat(root.resolve("dwd_t/.ladle-links").toFile().list()).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"--deletes=mark", "--history", "--table-format=iceberg", "--as-textfile"})
  void itWorksWith(String option) throws Exception {
    shop.load(root, TABLES, ANY_LOSS, option);
    for (String change : List.of("DELETE FROM users WHERE id = 1", "DELETE FROM tags")) {
      shop.db.execute(change);
      shop.midnight();
      Shop.assertExact(shop.sync("--verify"), false);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"--exclude-columns=parent", "--where=id<>5", "--add-column=c=a+b", "lost links"})
  void whatCannotBeWorkedOutReloads(String option) throws Exception {
    shop.load(root, TABLES, ANY_LOSS, option.startsWith("--") ? List.of(option) : List.of());
    if (!option.startsWith("--")) {
      Programs.delete(root.resolve("dwd_t/.ladle-links"));
    }
    shop.db.execute("DELETE FROM users WHERE id = 1; DELETE FROM tags");
    shop.midnight();
    Shop.assertExact(shop.sync("--verify"), true);
  }

  @Test
  void aKeyOfTextReloads() throws Exception {
    shop.load(
        root,
        "CREATE TABLE p (id VARCHAR(5) PRIMARY KEY); CREATE TABLE t (id INT PRIMARY KEY, name"
            + " VARCHAR(5), FOREIGN KEY (name) REFERENCES p (id) ON DELETE CASCADE); INSERT INTO p"
            + " VALUES ('a'), ('b'); INSERT INTO t VALUES (1, 'A'), (2, 'b')",
        ANY_LOSS);
    shop.db.execute("DELETE FROM p WHERE id = 'a'");
    LocalDate day = shop.midnight();
    Shop.assertExact(shop.sync(), true);
    assertThat(shop.stored(day, Shop.CELLS)).containsExactly("2|b");
  }

  @Test
  void anErasedRowThatACascadeRemovedDoesNotComeBack() throws Exception {
    shop.load(
        root,
        "CREATE TABLE p (id INT PRIMARY KEY); CREATE TABLE t (id INT PRIMARY KEY, name VARCHAR(9),"
            + " p INT, FOREIGN KEY (p) REFERENCES p (id) ON DELETE CASCADE); INSERT INTO p VALUES"
            + " (1), (2), (77); INSERT INTO t VALUES (1, 'a', 1)",
        ANY_LOSS);
    shop.db.execute("DELETE FROM p WHERE id = 2; INSERT INTO t VALUES (2, 'Zoe', 77)");
    LocalDate day = shop.midnight();
    shop.db.execute("DELETE FROM p WHERE id = 77");
    shop.run("erase", "--where", "p = 77").succeeded();
    Shop.assertExact(shop.sync(), false);
    assertThat(shop.stored(day, Shop.CELLS)).containsExactly("1|a");
  }

  @ParameterizedTest
  @ValueSource(strings = {"MySQL", "MariaDB", "5.7"})
  void aRebuildDuringAnOpenCascadeLeavesWhatTheSourceHas(String make) throws Exception {
    try (Shop own = Shop.of(make)) {
      own.load(root, TABLES, ANY_LOSS, "--audit", "off");
      try (Connection writer = own.db.connect();
          Statement statement = writer.createStatement()) {
        statement.execute("BEGIN");
        statement.execute("DELETE FROM orders WHERE id = 11");
        FutureTask<TestDatabase> rebuild =
            new FutureTask<>(() -> own.db.execute("ALTER TABLE t ADD c INT, FORCE"));
        new Thread(rebuild).start();
        await()
            .until(
                () ->
                    rebuild.isDone()
                        || !own.db
                            .rows(
                                "SELECT id FROM information_schema.processlist WHERE info LIKE"
                                    + " 'ALTER%' AND time > 0")
                            .isEmpty());
        statement.execute("COMMIT");
        rebuild.get();
      }
      LocalDate day = own.midnight();
      own.sync().succeeded();
      assertThat(own.stored(day, CELLS)).isEqualTo(own.source(CELLS));
    }
  }
}
