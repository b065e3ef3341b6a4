package dev.ladle.it.cluster;

import static dev.ladle.it.cluster.Partitions.row;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.TestDatabase;
import dev.ladle.testkit.servers.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The commands that keep Hive tables, judged by what real Hive then selects. */
@ParameterizedClass
@EnumSource(HiveVersion.class)
class HiveSyncIT {
  private static final ZoneId SHANGHAI = ZoneId.of("Asia/Shanghai");
  private static final ZoneId UTC = ZoneId.of("UTC");

  private static Metastore metastore;
  private static SqlSession hive;

  @Parameter HiveVersion version;
  @TempDir Path files;
  private TestDatabase database;

  @BeforeParameterizedClassInvocation
  static void start(HiveVersion version) throws IOException {
    metastore = Metastore.start(version);
    hive = SqlSession.hive(metastore, UTC);
  }

  @AfterParameterizedClassInvocation
  static void stop() throws IOException {
    hive.close();
    metastore.close();
  }

  @BeforeEach
  void createTable() throws Exception {
    database =
        TestDatabase.create()
            .execute(
                """
                CREATE TABLE orders (id INT PRIMARY KEY, note VARCHAR(20) COMMENT '备注', changed DATETIME,
                  KEY (changed)) COMMENT 'Orders';
                INSERT INTO orders VALUES (1, 'a', '2024-03-01 12:00:00'), (2, NULL, '2024-03-01 13:00:00')\
                """);
    hive.run("create database " + database.name());
    hive.run("use " + database.name());
  }

  private Ladle.Run sync(int day, Object... more) {
    return Ladle.runWith(
        metastore.site().environment(),
        withoutHive(day),
        "--hive-database",
        database.name(),
        List.of(more));
  }

  private List<Object> withoutHive(int day) {
    return List.of(Orders.sync(files, "2024-03-0" + day), database.login());
  }

  private static List<String> partitions(String table) throws IOException {
    return hive.run("show partitions " + table).stream().map(row -> row.get(0)).toList();
  }

  @Test
  void selectsEveryTypeInEitherZone() throws Exception {
    try (SqlSession shanghai = SqlSession.hive(metastore, SHANGHAI)) {
      EveryType.create(SHANGHAI).assertSelected(metastore, SHANGHAI, shanghai, hive, files);
      EveryType.create(UTC).assertSelected(metastore, UTC, hive, shanghai, files);
      Sockets.assertLoopbackOnly();
    }
  }

  @Test
  void nightsAddedColumnsAndRetentionReachHive() throws Exception {
    Ladle.start(
            Map.of(),
            withoutHive(1),
            "--hive-database",
            database.name(),
            "--hive-metastore",
            "thrift://localhost:" + Programs.freePort() + "," + metastore.uri())
        .finish()
        .succeeded();
    assertThat(hive.run("describe extended dwd_orders").toString())
        .contains("备注", "comment=Orders", "EXTERNAL_TABLE");

    database.execute("UPDATE orders SET note = 'b', changed = '2024-03-02 12:00:00' WHERE id = 2");
    sync(2).succeeded();
    assertThat(hive.run("select id, note, dt from ods_orders"))
        .containsExactly(row("2", "b", "2024-03-02"));
    assertThat(hive.run("select id, note from dwd_orders_latest"))
        .containsExactly(row("1", "a"), row("2", "b"));

    database.execute("ALTER TABLE orders ADD COLUMN price INT DEFAULT 7 AFTER id");
    sync(3, "--keep-snapshots", 2, "--keep-increments", 1).succeeded();
    assertThat(hive.run("select id, price from dwd_orders_latest"))
        .containsExactly(row("1", "7"), row("2", "7"));
    assertThat(hive.run("select note, price, dt from dwd_orders where id = 1"))
        .containsExactly(row("a", null, "2024-03-02"), row("a", "7", "2024-03-03"));
    assertThat(partitions("dwd_orders")).containsExactly("dt=2024-03-02", "dt=2024-03-03");
    assertThat(partitions("ods_orders")).containsExactly("dt=2024-03-03");
    assertThat(files.resolve("dwd_orders/dt=2024-03-01")).doesNotExist();
  }

  @Test
  void anErasureAndALateMaskReachHiveAndItsFigures() throws Exception {
    database.execute("ALTER TABLE orders ADD card VARCHAR(20) DEFAULT '411122223333'");
    sync(1).succeeded();
    database.execute("UPDATE orders SET note = 'b', changed = '2024-03-02 12:00:00'");
    sync(2).succeeded();
    sync(3, "--mask", "card=last4").succeeded();
    database.execute("DELETE FROM orders WHERE id = 2");
    for (List<Object> request :
        List.<List<Object>>of(
            List.of(database.login(), "--where", "id = 2"), List.of("--clear-values"))) {
      Ladle.runWith(
              metastore.site().environment(),
              "erase",
              "--table",
              "orders",
              "--warehouse-dir",
              files,
              request)
          .succeeded();
    }
    assertThat(hive.run("select id, card from dwd_orders"))
        .containsOnly(row("1", "****3333"))
        .hasSize(3);
    for (String table :
        List.of(
            "dwd_orders partition (dt='2024-03-01')",
            "ods_orders partition (dt='2024-03-02')",
            "dwd_orders_latest")) {
      assertThat(hive.run("describe extended " + table).toString()).contains("numRows=1");
    }
  }

  @Test
  void aRunThatLostItsMetastoreAfterPublishingIsHealedByTheNext() throws Exception {
    sync(1).succeeded();
    database.execute("INSERT INTO orders VALUES (3, 'c', '2024-03-02 12:00:00')");
    Path published = files.resolve("dwd_orders/dt=2024-03-02");
    try (Relay relay = new Relay(metastore, () -> Files.exists(published))) {
      sync(2, "--hive-metastore", relay.uri()).refused("No Hive metastore answered");
    }
    assertThat(published.resolve("_SUCCESS")).exists();
    assertThat(partitions("dwd_orders")).containsExactly("dt=2024-03-01");

    sync(2, "--unset=hive-metastore").succeeded();
    assertThat(partitions("dwd_orders")).containsExactly("dt=2024-03-01", "dt=2024-03-02");
    assertThat(hive.run("select id from ods_orders")).containsExactly(row("3"));
    assertThat(hive.run("select id from dwd_orders_latest")).hasSize(3);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "row format delimited fields terminated by '\\t' null defined as ''",
        "stored as parquet"
      })
  void aUsersTableDecidesWhereAndHowRowsAreWritten(String storage) throws Exception {
    hive.run(
        "create external table dwd_orders (changed string, id bigint, note string) partitioned by"
            + " (ds string) "
            + storage
            + " location 'file:"
            + files.resolve("mine")
            + "'");
    sync(1).succeeded();
    database.execute("INSERT INTO orders VALUES (3, 'c,d', '2024-03-02 12:00:00')");
    sync(2).succeeded();

    assertThat(files.resolve("mine/ds=2024-03-02/_SUCCESS")).exists();

    assertThat(hive.run("select substr(changed, 1, 19), id, note from dwd_orders_latest"))
        .containsExactly(
            row("2024-03-01 12:00:00", "1", "a"),
            row("2024-03-01 13:00:00", "2", null),
            row("2024-03-02 12:00:00", "3", "c,d"));
    assertThat(hive.run("select id, note, hour(changed), ds from ods_orders"))
        .containsExactly(row("3", "c,d", "12", "2024-03-02"));

    database.execute(
        "ALTER TABLE orders DROP COLUMN note, ADD COLUMN paid DATETIME DEFAULT '2024-01-01"
            + " 09:00:00'; INSERT INTO orders (id, changed) VALUES (4, '2024-03-03 12:00:00')");
    sync(3).succeeded();
    for (String table : List.of("ods_orders", "dwd_orders")) {
      assertThat(hive.run("select note, hour(changed), hour(paid) from " + table + " where id = 4"))
          .containsExactly(row(null, "12", "9"));
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          dwd_orders (id int, other string, changed string) partitioned by (dt string)              | (note)
          dwd_orders (id int, note string, changed string) partitioned by (dt boolean)              | dt boolean
          dwd_orders_latest (id int)                                                                | did not make it
          """)
  void aTableThatWouldMisreadIsRefusedBeforeAnyRowIsRead(String definition, String cause)
      throws Exception {
    hive.run(
        "create external table " + definition + " location 'file:" + files.resolve("mine") + "'");
    List<Object> sync =
        List.of("sync", database.login(), "--table", "orders", "--warehouse-dir", files);
    database.execute(
        "INSERT INTO orders (id) WITH RECURSIVE n(i) AS (SELECT 10 UNION ALL SELECT i + 1 FROM n"
            + " WHERE i < 200) SELECT i FROM n");
    long before = rowsRead();
    Ladle.runWith(metastore.site().environment(), sync, "--hive-database", database.name())
        .refused("Cannot write the Hive table", cause);
    assertThat(rowsRead() - before).as("only of the server's own tables").isLessThan(100);

    Ladle.run(sync).succeeded();
    assertThat(rowsRead() - before).isGreaterThan(100);
  }

  private long rowsRead() throws SQLException {
    return Long.parseLong(
        database.rows("SHOW GLOBAL STATUS LIKE 'Innodb_rows_read'").get(0).replaceAll("\\D", ""));
  }

  @Test
  void printedStatementsShowWhatSyncWrote() throws Exception {
    Ladle.run(withoutHive(1), "--timestamps", "int96").succeeded();
    runPrinted(files.resolve("dwd_orders"));
    Ladle.run(withoutHive(2)).succeeded();
    runPrinted(files.resolve("dwd_orders/dt=2024-03-02"));
    assertThat(hive.run("select note, hour(changed), dt from dwd_orders where id = 1"))
        .containsExactly(row("a", "12", "2024-03-01"), row("a", "12", "2024-03-02"));
  }

  private void runPrinted(Path directory) throws IOException {
    for (String statement :
        Ladle.run("ddl", directory, "--hive-database", database.name())
            .succeeded()
            .out()
            .split(";\n", 0)) {
      hive.run(statement);
    }
  }

  @Test
  void mergeRegistersAPartitionOrAWholeTable() throws Exception {
    Files.writeString(
        Files.createDirectory(files.resolve("new")).resolve("part-0"), "2,b\n1,null\n");
    List<Object> merge =
        List.of(
            "merge",
            "--new-data",
            files.resolve("new"),
            "--schema",
            "id int, note string",
            "--merge-key",
            "id",
            "--hive-database",
            database.name(),
            "--hive-metastore",
            metastore.uri(),
            "--target-dir");
    Ladle.run(merge, files.resolve("notes/day=1")).succeeded();
    assertThat(hive.run("select * from notes"))
        .containsExactly(row("1", null, "1"), row("2", "b", "1"));
    Ladle.run(merge, files.resolve("plain"), "--hive-table", "whole").succeeded();
    assertThat(hive.run("select * from whole")).containsExactly(row("1", null), row("2", "b"));

    Ladle.run(merge, files.resolve("notes/dt=2")).refused("partitioned by day");
    assertThat(files.resolve("notes/dt=2")).doesNotExist();
    Ladle.run(merge, files.resolve("notes/day=2"), "--as-parquetfile").refused("is stored as text");
    assertThat(files.resolve("notes/day=2")).doesNotExist();
  }

  @Test
  void changedCommentsReachHive() throws Exception {
    sync(1).succeeded();

    database.execute(
        "ALTER TABLE orders MODIFY note VARCHAR(20) COMMENT 'Remark', COMMENT 'Sales'");
    sync(2).succeeded();

    for (String table : List.of("dwd_orders", "ods_orders", "dwd_orders_latest")) {
      assertThat(hive.run("describe extended " + table).toString())
          .contains("Remark", "comment=Sales")
          .doesNotContain("备注");
    }
  }

  @Test
  void int96FromAnotherWriterShowsTheSameTimeAfterAMerge() throws Exception {
    Path theirs = Ladle.HOME.resolve("it-tests/src/test/resources/writers/pyarrow-25");
    Path ours = files.resolve("ours");
    Ladle.run(
            "import",
            database.login(),
            "--query",
            "SELECT id + 1 AS id, changed AS seen FROM orders WHERE $CONDITIONS",
            "--map-column-java",
            "id=Integer",
            "-m",
            1,
            "--as-parquetfile",
            "--timestamps",
            "int96",
            "--time-zone",
            SHANGHAI,
            "--target-dir",
            ours)
        .succeeded();
    Map<List<Object>, String> merges =
        Map.of(
            List.of("--new-data", theirs), "[[1, 12], [2, 13]]",
            List.of("--new-data", ours, "--onto", theirs), "[[1, 12], [2, 12], [3, 13]]",
            List.of("--new-data", theirs, "--onto", ours), "[[1, 12], [2, 13], [3, 13]]");
    try (SqlSession shanghai = SqlSession.hive(metastore, SHANGHAI)) {
      shanghai.run("use " + database.name());
      shanghai.run(
          "create external table merged (id int, seen timestamp) stored as parquet location 'file:"
              + files.resolve("merged")
              + "'");
      for (Map.Entry<List<Object>, String> merge : merges.entrySet()) {
        Ladle.run(
                "merge",
                merge.getKey(),
                "--merge-key",
                "id",
                "--target-dir",
                files.resolve("merged"),
                "--delete-target-dir")
            .succeeded();

        assertThat(shanghai.run("select id, hour(seen) from merged"))
            .as(merge.getKey().toString())
            .hasToString(merge.getValue());
      }
    }
  }
}
