package dev.ladle.it.binlog;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.it.mysql.Relay;
import dev.ladle.testkit.JdbcDatabase;
import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.Nightly;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WalIT {
  private static final String TABLE =
      """
      CREATE TABLE t (id int PRIMARY KEY, name varchar(20), big text); ALTER TABLE t ALTER big SET STORAGE EXTERNAL;
      INSERT INTO t SELECT n, chr(96 + n), repeat(n::text, 9000) FROM generate_series(1, 4) n
      """;
  private static final String PARTITIONED =
      """
      CREATE TABLE t (id int PRIMARY KEY, name varchar(20), big text) PARTITION BY RANGE (id);
      CREATE TABLE low PARTITION OF t FOR VALUES FROM (0) TO (10);
      CREATE TABLE high (big text, name varchar(20), id int NOT NULL); ALTER TABLE t ATTACH PARTITION high FOR VALUES FROM (10) TO (20);
      INSERT INTO t VALUES (1, 'a', 'x'), (2, 'b', 'y'), (11, 'c', 'z')
      """;
  private static final String CELLS = "SELECT id, name, md5(big) FROM t";
  private static final String SLOT =
      "FROM pg_replication_slots WHERE database = current_database()";

  @AutoClose private static WalShop shop;
  @TempDir Path root;

  @BeforeAll
  static void start() throws IOException {
    shop = new WalShop();
  }

  /** Makes each change on a day of its own, and all those days in one run. */
  private static void assertExactNights(String cells, List<String> changes) throws Exception {
    Map<LocalDate, List<String>> expected = new TreeMap<>();
    for (String change : changes) {
      shop.db.execute(change.split(";;", -1));
      List<String> rows = shop.source(cells);
      expected.put(shop.midnight(), rows);
    }
    shop.db.execute("DELETE FROM t WHERE id = 3");
    Shop.assertExact(
        shop.sync("--verify"), changes.stream().map(change -> false).toArray(Boolean[]::new));
    for (LocalDate day : expected.keySet()) {
      assertThat(shop.stored(day, cells)).isEqualTo(expected.get(day));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "; ALTER TABLE t REPLICA IDENTITY FULL"})
  void missedNightsAreExactWithTheirLargeValues(String identity) throws Exception {
    shop.load(root, TABLE + identity);
    assertExactNights(
        CELLS,
        List.of(
            "UPDATE t SET name = 'mon' WHERE id = 1; DELETE FROM t WHERE id = 2",
            "UPDATE t SET id = 9 WHERE id = 1; UPDATE t SET id = 1 WHERE id = 4;; UPDATE t SET id ="
                + " 4, name = 'tue' WHERE id = 9",
            "UPDATE t SET big = repeat('n', 9000) WHERE id = 1; UPDATE t SET name = 'x';; BEGIN;"
                + " DELETE FROM t; ROLLBACK",
            "UPDATE t SET name = 'y'; TRUNCATE t; INSERT INTO t VALUES (3, 'new', repeat('m',"
                + " 9000)); UPDATE t SET name = 'newer'"));
  }

  /** The server says nothing while it decodes a large transaction. */
  @Test
  void aSilenceLongerThanTheDriversTimerDoesNotEndTheRead() throws Exception {
    shop.load(root, TABLE);
    shop.db.execute("UPDATE t SET name = 'delayed' WHERE id = 1");
    LocalDate day = shop.midnight();
    AtomicInteger silences = new AtomicInteger();
    String name = shop.source("SELECT current_database()").get(0);
    try (Relay relay = new Relay("127.0.0.1", shop.server.port(), name)) {
      relay.editAnswers(
          answer -> {
            if (answer.contains("delayed") && silences.getAndIncrement() == 0) {
              Thread.sleep(11_000);
            }
            return answer;
          });
      shop.db = new JdbcDatabase("jdbc:postgresql:" + relay.address(), shop.db.user(), "");
      Shop.assertExact(shop.sync(), false);
      assertThat(silences).hasPositiveValue();
      assertThat(shop.stored(day, CELLS)).isEqualTo(shop.source(CELLS));
    }
  }

  @Test
  void partitionsAreOneTable() throws Exception {
    shop.load(root, PARTITIONED);
    assertExactNights(
        CELLS,
        List.of(
            "UPDATE t SET id = 12 WHERE id = 1; UPDATE t SET name = 'x'",
            "CREATE TABLE next PARTITION OF t FOR VALUES FROM (20) TO (30);; INSERT INTO t VALUES"
                + " (21, 'n', NULL)",
            "TRUNCATE t; INSERT INTO t VALUES (5, 'e', NULL)"));
  }

  @Test
  void ddlReadsNoTable() throws Exception {
    shop.load(root, TABLE);
    shop.db.execute(
        "UPDATE t SET name = 'old' WHERE id = 1",
        "ALTER TABLE t RENAME name TO title",
        "ALTER TABLE t ALTER title TYPE text",
        "UPDATE t SET title = 'mid' WHERE id = 2",
        "ALTER TABLE t ADD n int NOT NULL DEFAULT 7, ADD tags text[] DEFAULT '{a,\"b c\"}', ADD at"
            + " timestamptz DEFAULT '2020-01-01 10:00Z', DROP big",
        "ALTER TABLE t ALTER n SET DEFAULT 8; CREATE INDEX ON t (n); INSERT INTO t (id) VALUES"
            + " (5)");
    String cells = "SELECT id, title, n, tags::text FROM t";
    List<String> expected = shop.source(cells);
    LocalDate day = shop.midnight();
    shop.db.execute("UPDATE t SET n = 1 WHERE id = 1", "ALTER TABLE t ADD later int DEFAULT 3");
    Shop.assertExact(shop.sync("--verify"), false);
    assertThat(shop.stored(day, cells)).isEqualTo(expected);
    assertThat(shop.stored(day, "SELECT column_name FROM (DESCRIBE t)"))
        .containsExactly("at", "id", "n", "tags", "title");
    assertThat(Nightly.manifest(shop.snapshot(day)).getAsJsonObject("columnIds").toString())
        .contains("\"title\":2");
    Shop.assertExact(shop.sync("--dt", shop.midnight(), "--verify"), false);
    assertThat(shop.stored(day.plusDays(1), "SELECT DISTINCT later FROM t")).containsExactly("3");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ALTER TABLE t ALTER name TYPE varchar(20) USING upper(name)",
        "TRUNCATE t; INSERT INTO t VALUES (1, 'a');; ALTER TABLE t ALTER name TYPE varchar(20)"
            + " USING upper(name)",
        "ALTER TABLE t DROP big, ADD big text DEFAULT 'x'",
        "CREATE TABLE n (LIKE t INCLUDING ALL); INSERT INTO n VALUES (8, 'h'); ALTER TABLE t RENAME"
            + " TO o; ALTER TABLE n RENAME TO t",
        "ALTER TABLE t DETACH PARTITION high",
        "TRUNCATE low",
        "CREATE TABLE n (LIKE t); INSERT INTO n VALUES (21, 'n'); ALTER TABLE t ATTACH PARTITION n"
            + " FOR VALUES FROM (20) TO (30)",
        "ALTER PUBLICATION %s DROP TABLE t;; UPDATE t SET name = 'unseen';; ALTER PUBLICATION %<s"
            + " ADD TABLE t",
        "DROP PUBLICATION %s;; UPDATE t SET name = 'unseen'",
        "UPDATE t SET name = 'unseen';; SELECT pg_replication_slot_advance('%s',"
            + " pg_current_wal_lsn())",
        "UPDATE t SET name = 'unseen';; SELECT pg_drop_replication_slot('%s')"
      })
  void whatTheLogDoesNotShowReloads(String change) throws Exception {
    shop.load(root, PARTITIONED);
    shop.db.execute(
        change.formatted(shop.source("SELECT slot_name " + SLOT).get(0)).split(";;", -1));
    LocalDate day = shop.midnight();
    assertThat(shop.sync().succeeded().err()).contains("[reload]", "[not-exact]");
    assertThat(shop.stored(day, CELLS)).isEqualTo(shop.source(CELLS));
    assertExactNights(CELLS, List.of("UPDATE t SET name = 'seen'"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"DROP e", "RENAME e TO f"})
  void aNewColumnGetsNoValuesOfAnEarlierNamesake(String change) throws Exception {
    shop.load(root, TABLE);
    shop.db.execute(
        "ALTER TABLE t ADD e int",
        "UPDATE t SET e = 1",
        "ALTER TABLE t " + change,
        "ALTER TABLE t ADD e int");
    LocalDate day = shop.midnight();
    shop.sync("--verify").succeeded();
    assertThat(shop.stored(day, "SELECT DISTINCT e FROM t")).containsExactly("NULL");
  }

  @Test
  void aMaskMustFollowItsColumnThroughARewrite() throws Exception {
    shop.load(root, TABLE, "--mask", "big=last4");
    shop.db.execute("ALTER TABLE t RENAME big TO z", "ALTER TABLE t ADD big text", "VACUUM FULL t");
    shop.midnight();
    shop.sync().refused("column z", "column big", "in clear");
  }

  @Test
  void filtersAndComputedColumnsFollowTheServersOwnRules() throws Exception {
    shop.load(
        root,
        TABLE + "; ALTER TABLE t ADD twice int GENERATED ALWAYS AS (id * 2) STORED",
        "--where",
        "t.name <> 'gone' AND twice < 20",
        "--add-column",
        "loud=upper(name)",
        "--mask",
        "big=last4",
        "--deletes",
        "mark");
    shop.db.execute(
        "UPDATE t SET name = 'gone' WHERE id = 1; UPDATE t SET name = 'é\\\"' WHERE id = 2; INSERT"
            + " INTO t VALUES (5, 'e'), (10, 'j')");
    LocalDate day = shop.midnight();
    Shop.assertExact(shop.sync("--verify"), false);
    assertThat(shop.stored(day, "SELECT id, twice, loud, big FROM t WHERE deleted_dt IS NULL"))
        .containsExactly("2|4|É\\\"|****2222", "3|6|C|****3333", "4|8|D|****4444", "5|10|E|NULL");
  }

  @Test
  void aSlotWaitsForEveryTableAndCanBeGivenUp() throws Exception {
    shop.load(root, TABLE + "; CREATE TABLE other (id int PRIMARY KEY)");
    List<Object> place = List.of(shop.db.login(), "--warehouse-dir", root);
    Ladle.run("sync", place, "--table", "public.other", "--changes", "wal").succeeded();
    shop.db.execute("INSERT INTO other VALUES (1)");
    String inserted = shop.source("SELECT pg_current_wal_insert_lsn()").get(0);
    String passed = "SELECT (confirmed_flush_lsn >= '" + inserted + "')::int " + SLOT;
    shop.midnight();
    shop.sync().succeeded();
    assertThat(shop.source(passed)).containsExactly("0");
    assertThat(Ladle.run("status", root).succeeded().out()).contains("for dwd_public.other since");

    try (Stream<Path> files = Files.walk(root.resolve(".ladle-slots"))) {
      Path pin = files.filter(file -> file.toString().contains("other@")).findFirst().orElseThrow();
      Files.move(pin, Path.of(pin.toString().replaceFirst("\\d+$", "0")));
    }
    Ladle.run("status", root, "--json").refused("may fill PostgreSQL's disk", "dwd_public.other");
    assertThat(Ladle.run("status", root, "--format", "prometheus").out())
        .containsPattern("slot_filling.* 1")
        .contains("slot_held_bytes{");

    Ladle.run("drop-slot", place, "--table", "public.other").succeeded();
    assertThat(shop.source(passed)).containsExactly("1");
    assertThat(shop.source("SELECT tablename FROM pg_publication_tables")).containsExactly("t");
    Ladle.run("drop-slot", place).succeeded();
    assertThat(
            shop.source(
                "SELECT slot_name " + SLOT + " UNION ALL SELECT pubname FROM pg_publication"))
        .isEmpty();
    Ladle.run("drop-slot", place).refused("has no slot");
  }

  @Test
  void theSourceIsNotChangedUnlessThatIsSafe() throws Exception {
    shop.create(
        root,
        "CREATE TABLE t (id int NOT NULL UNIQUE, x xml); CREATE ROLE etl LOGIN; GRANT SELECT ON t"
            + " TO etl");
    shop.sync().refused("REPLICA IDENTITY FULL");
    shop.db.execute("ALTER TABLE t REPLICA IDENTITY FULL");
    shop.sync().refused("xml column x");
    shop.db.execute("ALTER TABLE t DROP x");
    shop.sync("--where", "id IN (SELECT 1)").misused("--where", "subquery");
    shop.run("sync", "--changes", "binlog").refused("--changes wal");
    shop.sync("--dry-run").succeeded();
    JdbcDatabase owner = shop.db;
    shop.db = owner.as("etl");
    shop.sync().refused("ALTER ROLE etl REPLICATION");
    owner.execute("ALTER ROLE etl REPLICATION");
    String error = shop.sync().refused("Have its owner run").json().get("error").getAsString();
    assertThat(
            owner.rows(
                "SELECT slot_name " + SLOT + " UNION ALL SELECT pubname FROM pg_publication"))
        .isEmpty();

    owner.execute(error.substring(error.indexOf("CREATE PUBLICATION")));
    shop.sync().succeeded();
    owner.execute("INSERT INTO t VALUES (1)");
    shop.midnight();
    Shop.assertExact(shop.sync("--verify"), false);
    owner.execute(
        "ALTER PUBLICATION "
            + owner.rows("SELECT slot_name " + SLOT).get(0)
            + " SET (publish = 'insert')");
    shop.midnight();
    shop.sync().refused("would leave out changes");
  }

  @Test
  void anErasedRowDoesNotComeBack() throws Exception {
    shop.load(root, TABLE);
    shop.db.execute("UPDATE t SET name = 'Zoe', id = 77 WHERE id = 1");
    LocalDate day = shop.midnight();
    shop.db.execute("DELETE FROM t WHERE id = 77");
    shop.run("erase", "--where", "id = 77").succeeded();
    Shop.assertExact(shop.sync(), false);
    assertThat(shop.stored(day, "SELECT id FROM t")).containsExactly("2", "3", "4");
    assertThat(shop.stored(day.minusDays(1), "SELECT id FROM t")).containsExactly("2", "3", "4");
  }

  @Test
  void aWindowKnowsARenamedColumnByItsNumber() throws Exception {
    shop.create(root, TABLE + "; ALTER TABLE t ADD u timestamp DEFAULT '2020-01-01'")
        .run("sync", "--check-column", "u")
        .succeeded();
    shop.db.execute("ALTER TABLE t RENAME name TO title", "ALTER TABLE t ADD n int DEFAULT 7");
    LocalDate day = shop.midnight();
    assertThat(Shop.periods(shop.run("sync", "--verify")))
        .singleElement()
        .matches(period -> !period.get("fullRead").getAsBoolean());
    assertThat(Nightly.manifest(shop.snapshot(day)).getAsJsonObject("columnIds").toString())
        .contains("\"title\":2")
        .doesNotContain("\"name\"");
  }
}
