package dev.ladle.it.cluster;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.List;
import org.apache.commons.io.file.PathUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Takes over tables that Hive created and filled. */
@ParameterizedClass
@EnumSource(HiveVersion.class)
class ExistingWarehouseIT {
  private static Metastore metastore;
  private static SqlSession hive;

  @Parameter HiveVersion version;
  @TempDir Path files;
  private TestDatabase database;

  @BeforeParameterizedClassInvocation
  static void start(HiveVersion version) throws IOException {
    metastore = Metastore.start(version);
    hive = SqlSession.hive(metastore, ZoneId.of("America/New_York"));
    hive.run("create database dwd");
    hive.run("create database ods");
  }

  @AfterParameterizedClassInvocation
  static void stop() throws IOException {
    hive.close();
    metastore.close();
  }

  @BeforeEach
  void createOrders() throws Exception {
    database =
        TestDatabase.create()
            .execute(
                """
                CREATE TABLE orders (id BIGINT PRIMARY KEY, note VARCHAR(20), price DECIMAL(8,2), paid TINYINT(1), born DATE, changed DATETIME, KEY (changed));
                INSERT INTO orders VALUES (1, '上海', 1.50, 1, '1500-01-01', '2024-02-01 02:30:00'), (2, NULL, NULL, NULL, NULL, '2024-02-29 12:00:00')\
                """);
    for (String table : List.of("dwd.orders_df", "dwd.orders_df_latest", "ods.orders_di")) {
      hive.run("drop table if exists " + table);
    }
  }

  private Ladle.Run ladle(String command, Object... more) {
    return Ladle.runWith(
        metastore.site().environment(),
        command,
        "--table",
        "orders",
        "--hive-snapshot-table",
        "dwd.{table}_df",
        "--hive-increment-table",
        "ods.{table}_di",
        List.of(more));
  }

  private Ladle.Run sync(int day, Object... more) {
    return ladle(
        "sync",
        database.login(),
        "--check-column",
        "changed",
        "--deletes",
        "drop",
        "--dt",
        "2024-03-0" + day,
        List.of(more));
  }

  private static List<String> select(String query) throws IOException {
    return hive.run(query).stream()
        .map(
            row ->
                row.stream().map(value -> requireNonNullElse(value, "NULL")).collect(joining("|")))
        .sorted()
        .toList();
  }

  private void createAndFill(String storage) throws IOException {
    hive.run(
        "create external table dwd.orders_df (note varchar(8), etl_user string, id int, price"
            + " double, paid boolean, born date, changed timestamp) partitioned by (ds int) "
            + storage.replace("LOCATION", "location 'file:" + files.resolve("orders") + "'"));
    hive.run(
        "alter table dwd.orders_df add partition (ds = 20240229) location 'file:"
            + files.resolve("elsewhere")
            + "'");
    hive.run(
        "insert into dwd.orders_df partition (ds = 20240229) select stack(2,"
            + " decode(unhex('E4B88AE6B5B7'), 'UTF-8'), 'ann', 1, cast(1.5 as double), true, date"
            + " '1500-01-01', timestamp '2024-02-01 02:30:00', cast(null as string), 'bob', 2,"
            + " cast(null as double), cast(null as boolean), cast(null as date), timestamp"
            + " '2024-02-29 12:00:00')");
  }

  /** Hive 2 ignores the calendar that a file names. */
  private void assertEqualsSource(int day) throws Exception {
    assertThat(
            select(
                    "select id, note, cast(price * 100 as int), cast(paid as int), cast(born as"
                        + " string), cast(changed as string) from dwd.orders_df where ds = 2024030"
                        + day)
                .stream()
                .map(
                    row ->
                        version == HiveVersion.HIVE_2_3
                            ? row.replace("1499-12-23", "1500-01-01")
                            : row)
                .toList())
        .isEqualTo(
            database.rows(
                "SELECT id, note, CAST(price * 100 AS SIGNED), paid + 0, CONCAT(born),"
                    + " CONCAT(changed) FROM orders ORDER BY id"));
  }

  @Test
  void oneLineCarriesAnOrcTableOnForThreeNights() throws Exception {
    createAndFill("stored as orc LOCATION tblproperties ('orc.compress' = 'ZLIB')");
    assertThat(ladle("cat", "--format", "csv").succeeded().out())
        .contains("上海,ann,1,1.5,true,1500-01-01,2024-02-01 02:30:00");
    List<String> nights =
        List.of(
            "UPDATE orders SET note = 'b', paid = 0, changed = '2024-03-01 09:00:00' WHERE id = 2",
            "INSERT INTO orders VALUES (3, 'c', 0.25, 1, '2024-03-10', '2024-03-02 10:00:00')",
            "DELETE FROM orders WHERE id = 3");
    for (int day = 1; day <= 3; day++) {
      database.execute(nights.get(day - 1));
      sync(day).succeeded();
      assertEqualsSource(day);
    }
    assertThat(select("select id, etl_user from dwd.orders_df_latest"))
        .containsExactly("1|ann", "2|bob");
    assertThat(select("select id, ds from ods.orders_di"))
        .containsExactly("2|20240301", "3|20240302");
    assertThat(files.resolve("orders/ds=20240303/_ladle.json"))
        .content()
        .contains("\"orc\"", "DEFLATE");
    ladle("verify", database.login()).succeeded();
    assertThat(ladle("status").succeeded().out()).contains("2024-03-03 equal");
    assertThat(ladle("ddl").succeeded().out()).contains("`dwd`.`orders_df`", "STORED AS ORC");

    database.execute(
        "UPDATE orders SET note = 'too long now', changed = '2024-03-04 09:00:00' WHERE id = 2");
    sync(4).refused("note", "12 characters");
    database.execute("UPDATE orders SET note = 'b', id = 5000000000 WHERE id = 2");
    sync(4).refused("5000000000", "int");
    assertThat(select("show partitions dwd.orders_df")).hasSize(4);
  }

  @Test
  void goesOnFromAPartitionOfAnotherFormat() throws Exception {
    createAndFill("row format delimited fields terminated by '|' LOCATION");
    hive.run("alter table dwd.orders_df set fileformat orc");
    sync(1, "--hive-latest-table", "none", "--verify").succeeded();
    assertEqualsSource(1);
    assertThat(select("show tables in dwd")).containsExactly("orders_df");
  }

  @Test
  void neverCreatesASecondTableOverADirectoryOrGoesOnFromADroppedPartition() throws Exception {
    createAndFill("stored as orc LOCATION");
    Ladle.runWith(
            metastore.site().environment(),
            "sync",
            database.login(),
            "--table",
            "orders",
            "--hive-database",
            "dwd",
            "--snapshot-dir",
            files.resolve("orders"),
            "--increment-dir",
            files.resolve("ods"))
        .refused("dwd.orders_df", "--hive-snapshot-table");
    PathUtils.copyDirectory(
        files.resolve("elsewhere"), Files.createDirectory(files.resolve("orders/ds=20240301")));
    sync(2).refused("ds=20240301 is newer than every partition");
  }
}
