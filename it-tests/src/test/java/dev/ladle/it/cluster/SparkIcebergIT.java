package dev.ladle.it.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.it.lake.Lake;
import dev.ladle.it.lake.S3Relay;
import dev.ladle.it.mysql.Tables;
import dev.ladle.testkit.Disk;
import dev.ladle.testkit.Duck;
import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.Servers;
import dev.ladle.testkit.TestDatabase;
import dev.ladle.testkit.Traces;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Iceberg tables and S3 as real Spark and a real metastore see and change them. */
class SparkIcebergIT {
  private static Metastore metastore;
  private static SqlSession spark;
  @TempDir Path temporary;

  @BeforeAll
  static void start() throws IOException {
    metastore = Metastore.startOnLake();
    spark = SqlSession.sparkOnLake(metastore);
  }

  @AfterAll
  static void stop() throws IOException {
    spark.close();
    metastore.close();
  }

  private static void assertEqual(Lake lake, String table) throws IOException, SQLException {
    assertThat(spark.lines("SELECT id, name FROM " + table + " ORDER BY id"))
        .isEqualTo(lake.db().rows(Lake.EVERY_ROW));
  }

  @Test
  void sparkAndPyIcebergReadEveryType() throws Exception {
    Lake lake =
        new Lake(
                TestDatabase.create()
                    .execute(
                        """
                        CREATE TABLE t (id INT PRIMARY KEY, `a.b c` TINYINT, s SMALLINT, b BIT(1), big BIGINT UNSIGNED, f FLOAT, d DOUBLE,
                          small DECIMAL(5,2), wide DECIMAL(50,1), day DATE, clock TIME, ts TIMESTAMP(6) NULL, raw VARBINARY(4), u DATETIME(6));
                        INSERT INTO t VALUES (1, -128, 300, 1, 18446744073709551615, 1.5, -2.25, -1.05, 7.5, '1000-01-01', '-838:59:59',
                          '2020-01-02 03:04:05.000006', 'ab', '1500-01-01 00:00:00.5');
                        INSERT INTO t (id) VALUES (2)\
                        """),
                Disk.LOCAL.newDirectory(temporary),
                List.of("--time-zone", "UTC"))
            .load();
    String table = spark.addIcebergCatalog(lake.root()) + ".dwd_t";
    assertThat(
            spark.lines(
                "SELECT `a.b c`, s, b, big, f, d, small, wide, string(day), clock, string(ts), raw,"
                    + " string(u) FROM "
                    + table
                    + " WHERE small < 0 AND `a.b c` = -128 AND f > 1 AND day < '1200-01-01'"))
        .containsExactly(
            "-128|300|true|18446744073709551615|1.5|-2.25|-1.05|7.5|1000-01-01|-838:59:59|2020-01-02"
                + " 03:04:05.000006|6162|1500-01-01 00:00:00.5");
    assertThat(lake.rows(0, "SELECT COLUMNS(*)::VARCHAR FROM t ORDER BY id"))
        .isEqualTo(Duck.rows(Path.of(lake.table() + "/data")));

    lake.db()
        .execute(
            "INSERT INTO t (id, u) SELECT 10 + n, '"
                + Lake.day(1)
                + "' FROM "
                + Tables.numbers(30));
    lake.sync(1).succeeded();
    maintain(table.replace(".dwd_t", ""), table);
    lake.db().execute("ALTER TABLE t ADD more INT, MODIFY id BIGINT, MODIFY small DECIMAL(12,2)");
    assertThat(lake.sync(2, "--verify").succeeded().err()).doesNotContain("mended");
    assertKeepsSparksFile(table);
  }

  private static void assertKeepsSparksFile(String table) throws IOException {
    assertThat(
            spark.lines(
                "SELECT count(*) FROM "
                    + table
                    + ".data_files WHERE file_path NOT LIKE '%/ladle-%'"))
        .containsExactly("1");
  }

  @Test
  void editsAndErasuresReachSparksFiles() throws Exception {
    Lake lake = Lake.of(Disk.LOCAL.newDirectory(temporary), 100).load();
    String catalog = spark.addIcebergCatalog(lake.root());
    String table = catalog + ".dwd_t";
    maintain(catalog, table);
    lake.rename(1, "id <= 5").sync(1).succeeded();
    spark.run(
        "CALL "
            + catalog
            + ".system.rewrite_position_delete_files(table => '"
            + table
            + "', options => map('rewrite-all', 'true'))");
    lake.db().execute("DELETE FROM t WHERE id IN (6, 77)");
    lake.sync(2, "--verify").succeeded();
    assertKeepsSparksFile(table);
    assertEqual(lake, table);

    lake.run("erase", "--where", "id = 77").succeeded();
    assertThat(Traces.of(lake.root(), temporary, "|n77|")).isEmpty();
    lake.db().execute("UPDATE t SET name = 'edited' WHERE id = 50");
    Ladle.run("update", lake.table(), "--set", "name = 'edited'", "--where", "id = 50").succeeded();
    assertEqual(lake, table);
    lake.rename(3, "id = 51").sync(3, "--verify").succeeded();
    assertEqual(lake, table);
  }

  @Test
  void aChangeWhoseSnapshotHasExpiredIsNotTakenForACompaction() throws Exception {
    Lake lake = Lake.of(Disk.LOCAL.newDirectory(temporary), 100).load();
    String catalog = spark.addIcebergCatalog(lake.root());
    spark.run("UPDATE " + catalog + ".dwd_t SET name = 'theirs' WHERE id = 9");
    maintain(catalog, catalog + ".dwd_t");

    lake.sync(1).refused("changed its rows", "--keep-foreign-changes", "--full");
  }

  @ParameterizedTest
  @ValueSource(strings = {"copy-on-write", "merge-on-read"})
  void aForeignChangeCanBeKept(String mode) throws Exception {
    Lake lake = Lake.of(Disk.LOCAL.newDirectory(temporary), 100).load("--deletes", "keep");
    String table = spark.addIcebergCatalog(lake.root()) + ".dwd_t";
    spark.run("ALTER TABLE " + table + " SET TBLPROPERTIES ('write.delete.mode' = '" + mode + "')");
    spark.run("DELETE FROM " + table + " WHERE id = 9");
    spark.run("INSERT INTO " + table + " VALUES (900, 'theirs', NULL)");
    lake.db().execute("DELETE FROM t WHERE id = 9");
    lake.rename(1, "id = 2").sync(1, "--keep-foreign-changes").succeeded();
    lake.sync(2).succeeded();

    assertThat(
            spark.lines("SELECT id, name FROM " + table + " WHERE id IN (2, 9, 900) ORDER BY id"))
        .containsExactly("2|day1", "900|theirs");
  }

  @Test
  void aCompactionDuringANightLosesNoDelete() throws Exception {
    Lake lake = Lake.of(Disk.S3.newDirectory(temporary), 100).load();
    String catalog = spark.addIcebergCatalog(lake.root());
    String table = catalog + ".dwd_t";
    lake.rename(1, "id <= 5").db().execute("DELETE FROM t WHERE id = 9");
    AtomicBoolean due = new AtomicBoolean(true);
    try (S3Relay relay =
        new S3Relay(
            (request, store) -> {
              if (request.matches("PUT .*/dwd_t/data/.*") && due.getAndSet(false)) {
                maintain(catalog, table);
              }
              return store.call();
            })) {
      lake.sync(1, relay.options()).succeeded();
    }

    assertThat(due).isFalse();
    assertEqual(lake, table);
    lake.assertEqual(1);
  }

  @Test
  void aCompactedLogGoesOn() throws Exception {
    Lake lake =
        Lake.of(
            Disk.LOCAL.newDirectory(temporary), 3, "--mode", "append", "--table-format", "iceberg");
    lake.rename(0, "id = 1").rename(1, "id = 2").rename(2, "id = 3").sync(0).succeeded();
    String catalog = spark.addIcebergCatalog(lake.root());
    String table = catalog + ".ods_t";
    maintain(catalog, table);
    lake.sync(2).succeeded();
    lake.run("verify").succeeded();

    assertKeepsSparksFile(table);
    assertEqual(lake, table);
  }

  @Test
  void theNextNightWorksAfterSparkHasCompactedAndExpired() throws Exception {
    Lake lake = Lake.of(Disk.LOCAL.newDirectory(temporary), 100).load().rename(1, "id <= 5");
    String catalog = spark.addIcebergCatalog(lake.root());
    String table = catalog + ".dwd_t";
    lake.sync(1).succeeded();
    spark.run("ALTER TABLE " + table + " ALTER COLUMN name COMMENT 'kept'");
    maintain(catalog, table);
    assertThat(lake.rename(2, "id = 6").sync(2, "--verify").succeeded().err())
        .doesNotContain("Another engine");
    assertEqual(lake, table);
    assertThat(spark.lines("DESCRIBE " + table)).contains("name|string|kept");
    assertKeepsSparksFile(table);
    spark.run("CALL " + catalog + ".system.rewrite_manifests('" + table + "')");
    maintain(catalog, table);
    assertThat(lake.rename(3, "id = 7").sync(3, "--keep-snapshots", 2).succeeded().err())
        .doesNotContain("Another engine");
    assertKeepsSparksFile(table);
    maintain(catalog, table);
    assertEqual(lake, table);
    assertEqual(lake, table + " VERSION AS OF '" + Lake.day(3) + "'");
    assertThat(lake.rows(2, "SELECT name FROM t WHERE id IN (6, 7) ORDER BY id"))
        .containsExactly("day2", "n7");
  }

  private static void maintain(String catalog, String table) throws IOException {
    spark.run(
        "CALL "
            + catalog
            + ".system.rewrite_data_files(table => '"
            + table
            + "', options => map('rewrite-all', 'true'))");
    spark.run(
        "CALL "
            + catalog
            + ".system.expire_snapshots(table => '"
            + table
            + "', older_than => TIMESTAMP '2999-01-01')");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "DELETE FROM %s WHERE id = 1 | changed its rows",
        "INSERT INTO %s VALUES (900, 'x', NULL) | changed its rows",
        "ALTER TABLE %s ADD COLUMN more INT | columns were altered"
      })
  void aForeignChangeIsReportedUntilItIsUndone(String statement, String cause) throws Exception {
    Lake lake = Lake.of(Disk.LOCAL.newDirectory(temporary), 100).load();
    String table = spark.addIcebergCatalog(lake.root()) + ".dwd_t";
    spark.run(statement.formatted(table));
    lake.rename(1, "id = 2").sync(1).refused("Another engine has changed", cause);
    lake.run("verify").refused(cause);
    Ladle.run("status", lake.root()).refused(cause);
    assertThat(lake.sync(1, "--full").succeeded().err()).contains("This run undoes that");
    assertEqual(lake, table);
    lake.sync(2, "--verify").succeeded();
  }

  @ParameterizedTest
  @EnumSource(
      value = Disk.class,
      names = {"LOCAL", "S3"})
  void theMetastoreKeepsTheTable(Disk disk) throws Exception {
    Lake own = Lake.of(disk.newDirectory(temporary), 100);
    String database = own.db().name();
    Lake lake =
        new Lake(
                own.db(),
                own.root(),
                List.of("--hive-metastore", metastore.uri(), "--hive-database", database))
            .load();
    String catalog = spark.addIcebergCatalog(Map.of("type", "hive", "uri", metastore.uri()));
    String table = catalog + "." + database + ".dwd_t";
    lake.rename(1, "id <= 5").sync(1).succeeded();
    maintain(catalog, table);
    lake.db().execute("ALTER TABLE t ADD n INT DEFAULT 3");
    lake.rename(2, "id = 6").sync(2, "--mask", "n=last4", "--keep-snapshots", 2).succeeded();
    assertEqual(lake, table);
    assertThat(
            spark.lines(
                "SELECT name FROM " + table + " VERSION AS OF '" + Lake.day(1) + "' WHERE id = 6"))
        .containsExactly("n6");
    assertThat(
            spark.lines(
                "SELECT count(*) FROM " + database + ".ods_t WHERE dt = '" + Lake.day(1) + "'"))
        .containsExactly("5");
    lake.run("verify").succeeded();
    assertThat(
            Ladle.run("cat", lake.options(), "--table", "t", "--where", "id = 6").succeeded().out())
        .contains("day2");
    lake.db().execute("CREATE TABLE back (id INT, name TEXT, u DATETIME, n TEXT)");
    Ladle.run(
            "export",
            lake.db().login(),
            "--table",
            "back",
            "--hive-metastore",
            metastore.uri(),
            "--hcatalog-database",
            database,
            "--hcatalog-table",
            "dwd_t")
        .succeeded();
    assertThat(lake.db().rows("SELECT id, name FROM back ORDER BY id"))
        .isEqualTo(lake.db().rows(Lake.EVERY_ROW));
    own.sync(3, "--unset=hive-database").refused("in the Hive metastore");
    lake.db().execute("DELETE FROM t WHERE id = 6");
    own.run("erase", "--where", "id = 6").succeeded();
    own.run("erase", "--clear-values").succeeded();
    spark.run("REFRESH TABLE " + table);
    assertEqual(lake, table);
    spark.run("DELETE FROM " + table + " WHERE id = 1");
    lake.run("verify").refused("changed its rows");
  }

  @ParameterizedTest
  @ValueSource(strings = {"copy-on-write", "merge-on-read"})
  void anErasureCompletesSparksDeleteAndNamesItsBranch(String mode) throws Exception {
    Lake lake = Lake.of(Disk.LOCAL.newDirectory(temporary), 100).load("--deletes", "keep");
    String catalog = spark.addIcebergCatalog(lake.root());
    String table = catalog + ".dwd_t";
    lake.rename(1, "id <= 5").sync(1, "--rename-column", "u=stamp").succeeded();
    spark.run("ALTER TABLE " + table + " SET TBLPROPERTIES ('write.delete.mode' = '" + mode + "')");
    spark.run("ALTER TABLE " + table + " CREATE BRANCH audit");
    spark.run("DELETE FROM " + table + " WHERE id IN (77, 99)");
    spark.run(
        "CALL "
            + catalog
            + ".system.rewrite_data_files(table => '"
            + table
            + "', options => map('rewrite-all', '"
            + mode.startsWith("copy")
            + "'))");
    lake.db().execute("DELETE FROM t WHERE id IN (77, 99)");
    lake.sync(2).refused("ladle erase");
    lake.run("erase", "--where", "id = 99").refused("other rows");
    assertThat(lake.run("erase", "--where", "id IN (77, 99)").succeeded().out())
        .contains("beyond reach: the branch audit");
    assertThat(spark.lines("SELECT count(*) FROM " + table + " VERSION AS OF 'audit'"))
        .containsExactly("100");
    spark.run("ALTER TABLE " + table + " DROP BRANCH audit");
    assertThat(lake.run("erase", "--where", "id IN (77, 99)").succeeded().out())
        .doesNotContain("beyond reach");
    assertThat(Traces.of(lake.root(), temporary, "|n77|", "|n99|", ": \"n99\"")).isEmpty();
    lake.sync(2, "--full", "--verify").succeeded();
    spark.run("REFRESH TABLE " + table);
    assertEqual(lake, table);
    assertThat(
            spark.lines("SELECT count(*) FROM " + table + " VERSION AS OF '" + Lake.day(0) + "'"))
        .containsExactly("98");
  }

  @Test
  void sparkReadsTheRestCatalogsTable() throws Exception {
    Lake lake =
        Lake.of(Disk.S3.newDirectory(temporary), 100, "--iceberg-rest", Servers.s3().catalog())
            .load();
    lake.rename(1, "id <= 5").sync(1).succeeded();
    lake.db().execute("DELETE FROM t WHERE id = 3");
    lake.run("erase", "--where", "id = 3").succeeded();
    assertEqual(
        lake,
        spark.addIcebergCatalog(
                Map.of(
                    "type",
                    "rest",
                    "uri",
                    Servers.s3().catalog(),
                    "io-impl",
                    "org.apache.iceberg.hadoop.HadoopFileIO",
                    "rest-metrics-reporting-enabled",
                    "false"))
            + "."
            + lake.db().name()
            + ".dwd_t VERSION AS OF '"
            + Lake.day(1)
            + "'");
  }

  @Test
  void aPlainPartitionOnS3StaysWholeInTheMetastoreWhileItIsReplaced() throws Exception {
    Lake own = Lake.of(Disk.S3.newDirectory(temporary), 100);
    String database = own.db().name();
    Lake lake =
        new Lake(
            own.db(),
            own.root(),
            List.of("--hive-metastore", metastore.uri(), "--hive-database", database));
    lake.sync(0).succeeded();
    lake.sync(1).succeeded();
    lake.rename(1, "id <= 5");
    try (S3Relay relay =
        S3Relay.cutting(request -> request.matches("PUT .*/dwd_t/dt[^/]*/part-.*"))) {
      lake.sync(1, "--force", "-D", "fs.s3a.endpoint=" + relay.endpoint()).exited(1);
    }
    assertThat(lake.table().child("dt=" + Lake.day(1)).visibleEntries()).isEmpty();
    assertEqual(lake, database + ".dwd_t WHERE dt = '" + Lake.day(1) + "'");
    assertEqual(lake, database + ".dwd_t_latest");
    assertThat(lake.sync(1).succeeded().err()).contains("Finished changing");
    spark.run("REFRESH TABLE " + database + ".dwd_t");
    assertEqual(lake, database + ".dwd_t WHERE dt = '" + Lake.day(1) + "'");
    assertThat(Disk.names(lake.table())).containsExactly("dt=" + Lake.day(0), "dt=" + Lake.day(1));
  }

  @Test
  void aLogThatHasLostATagIsRefusedUntilItIsBack() throws Exception {
    Lake lake =
        Lake.of(
            Disk.LOCAL.newDirectory(temporary), 3, "--mode", "append", "--table-format", "iceberg");
    lake.rename(0, "id = 1").rename(1, "id = 2").rename(2, "id = 3").sync(0).succeeded();
    lake.sync(1).succeeded();
    String table = spark.addIcebergCatalog(lake.root()) + ".ods_t";
    spark.run("ALTER TABLE " + table + " DROP TAG `" + Lake.day(1) + "`");
    String snapshot =
        lake.sync(2)
            .refused("whose tag was dropped")
            .err()
            .replaceFirst("(?s).*on snapshot (\\d+).*", "$1");
    spark.run(
        "ALTER TABLE " + table + " CREATE TAG `" + Lake.day(1) + "` AS OF VERSION " + snapshot);
    lake.sync(2).succeeded();
    assertEqual(lake, table);
    assertThat(spark.lines("SELECT id FROM " + table + " WHERE dt = '" + Lake.day(1) + "'"))
        .containsExactly("2");
  }

  @Test
  void historyAndAReloadLeaveSparksFileInPlace() throws Exception {
    Lake lake =
        Lake.of(Disk.LOCAL.newDirectory(temporary), 100).load("--history").rename(1, "id <= 5");
    lake.sync(1).succeeded();
    String catalog = spark.addIcebergCatalog(lake.root());
    maintain(catalog, catalog + ".dwd_t");
    lake.rename(2, "id IN (5, 6)").db().execute("DELETE FROM t WHERE id = 4");
    lake.sync(2, "--full", "--verify").succeeded();

    assertKeepsSparksFile(catalog + ".dwd_t");
    assertThat(lake.rows(2, "SELECT count(*) FROM t")).containsExactly("107");
    assertThat(lake.rows(2, "SELECT id, name FROM t WHERE valid_to = '9999-12-31' ORDER BY id"))
        .isEqualTo(lake.db().rows(Lake.EVERY_ROW));
  }
}
