package dev.ladle.it.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.ladle.common.storage.LocalLocation;
import dev.ladle.common.storage.Location;
import dev.ladle.it.lake.Lake;
import dev.ladle.it.lake.ManagedCatalog;
import dev.ladle.it.mysql.Tables;
import dev.ladle.testkit.Disk;
import dev.ladle.testkit.Duck;
import dev.ladle.testkit.JdbcDatabase;
import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.PyIceberg;
import dev.ladle.testkit.Servers;
import dev.ladle.testkit.TestDatabase;
import dev.ladle.testkit.Traces;
import dev.ladle.testkit.servers.LocalS3;
import dev.ladle.testkit.servers.Programs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The commands on executor processes, through bin/ladle and spark-submit. */
class SparkEngineIT {
  private static final String PASSWORD = "s3cret-Xq7";
  private static final List<String> TWO_EXECUTORS =
      List.of("--engine", "spark", "--master", "local-cluster[2,2,1024]");

  @TempDir Path files;

  @ParameterizedTest
  @EnumSource(SparkVersion.class)
  void syncSurvivesAKilledExecutorWithinItsConnectionsAndKeepsThePassword(SparkVersion version)
      throws Exception {
    Orders orders = Orders.create();
    TestDatabase database = orders.database();
    String user = "etl_" + database.name();
    database.execute(
        "CREATE USER "
            + user
            + " IDENTIFIED BY '"
            + PASSWORD
            + "'; GRANT SELECT, PROCESS ON *.* TO "
            + user);
    List<String> login =
        List.of("--connect", database.url() + "?user=" + user + "&password=" + PASSWORD);
    EventLog events = new EventLog(files.resolve("events"));
    Path warehouse = files.resolve("spark");

    try (SparkHome spark = new SparkHome(version)) {
      Ladle.Started load =
          Ladle.start(
              spark.environment(),
              Orders.sync(warehouse, Orders.FIRST_DAY),
              login,
              TWO_EXECUTORS,
              events.options(),
              SparkHome.conf("spark.speculation=true"),
              "-m",
              2,
              Orders.lasting(12),
              "--json");
      CompletableFuture<Integer> connections =
          CompletableFuture.supplyAsync(() -> mostConnections(database, user, load.process()));
      ProcessHandle reader =
          await()
              .atMost(Duration.ofMinutes(4))
              .until(
                  () ->
                      load.process().isAlive()
                          ? load.process().descendants().filter(SparkEngineIT::isReading).findAny()
                          : Optional.of(load.process().toHandle()),
                  Optional::isPresent)
              .orElseThrow();
      List<ProcessHandle> started = load.process().descendants().toList();
      for (ProcessHandle process : started) {
        assertThat(process.info().commandLine().orElse("")).doesNotContain(PASSWORD);
      }
      Sockets.assertLoopbackOnly();
      reader.destroyForcibly();
      Ladle.Run first = load.finish().succeeded();

      assertThat(first.json().get("exitCode").getAsInt()).isZero();
      orders.assertCopiedTo(warehouse.resolve("dwd_orders/dt=" + Orders.FIRST_DAY));
      assertThat(events.text()).contains("ExecutorLostFailure").doesNotContain(PASSWORD);
      assertThat(events.executors()).hasSizeGreaterThan(1);
      assertThat(connections.get()).as("two readers and the planner, on four cores").isEqualTo(3);
      await().until(() -> started.stream().noneMatch(SparkEngineIT::isRunning));

      Path local = files.resolve("local");
      Ladle.run(Orders.sync(local, Orders.FIRST_DAY), login).succeeded();
      orders.changeOnSecondDay();
      Ladle.run(Orders.sync(local, Orders.SECOND_DAY), login).succeeded();
      Ladle.Run night =
          Ladle.start(
                  spark.environment(),
                  Orders.sync(warehouse, Orders.SECOND_DAY),
                  login,
                  TWO_EXECUTORS,
                  "--verbose")
              .finish()
              .succeeded();
      assertThat(night.err())
          .contains("Running as Spark application app-")
          .doesNotContain(PASSWORD);
      for (String table : List.of("ods", "dwd")) {
        String partition = table + "_orders/dt=" + Orders.SECOND_DAY;
        assertThat(Duck.rows(warehouse.resolve(partition)))
            .isEqualTo(Duck.rows(local.resolve(partition)));
      }
      orders.assertCopiedTo(warehouse.resolve("dwd_orders/dt=" + Orders.SECOND_DAY));
    }
  }

  private static boolean isReading(ProcessHandle process) {
    return Sockets.openFiles(process).stream().anyMatch(file -> file.contains("/.read-"));
  }

  // An orphan that has ended counts as alive until something reaps it.
  private static boolean isRunning(ProcessHandle process) {
    return process.isAlive() && !Sockets.openFiles(process).isEmpty();
  }

  /** Counts only connections that last two looks: the server ends a closed one a little later. */
  private static int mostConnections(TestDatabase database, String user, Process ladle) {
    int most = 0;
    Set<String> before = Set.of();
    try {
      while (ladle.isAlive()) {
        Set<String> now =
            Set.copyOf(
                database.rows(
                    "SELECT id FROM information_schema.processlist WHERE user = '" + user + "'"));
        most = Math.max(most, (int) before.stream().filter(now::contains).count());
        before = now;
        LockSupport.parkNanos(Duration.ofMillis(500).toNanos());
      }
    } catch (SQLException e) {
      throw new AssertionError(e);
    }
    return most;
  }

  @Test
  void importWritesTheLocalEnginesFilesAndFailsInItsWords() throws Exception {
    TestDatabase database = Orders.create().database();
    List<String> command = List.of("import", "--table", "orders", "-m", "3", "--target-dir");
    try (SparkHome spark = new SparkHome(SparkVersion.SPARK_3_5)) {
      Ladle.run(command, files.resolve("local"), database.login()).succeeded();
      Ladle.start(
              spark.environment(), command, files.resolve("spark"), database.login(), TWO_EXECUTORS)
          .finish()
          .succeeded();
      for (String part : List.of("part-m-00000", "part-m-00001", "part-m-00002")) {
        assertThat(files.resolve("spark").resolve(part))
            .hasSameBinaryContentAs(files.resolve("local").resolve(part));
      }

      Files.writeString(
          Files.createDirectory(files.resolve("bad")).resolve("part-0"), "1,a\nx,b\n");
      List<Object> merge =
          List.of(
              "merge",
              "--new-data",
              files.resolve("bad"),
              "--schema",
              "id int, note string",
              "--merge-key",
              "id",
              "--target-dir",
              files.resolve("merged"));
      Ladle.Run here = Ladle.run(merge).refused("part-0");
      Ladle.start(spark.environment(), merge, "--engine", "spark", "--master", "local[1]")
          .finish()
          .exited(here.exitCode())
          .refused(here.err());
      assertThat(files.resolve("merged")).doesNotExist();
    }
  }

  @Test
  void refusesByNameWhatCannotWork() throws Exception {
    TestDatabase database =
        TestDatabase.create()
            .execute(
                "CREATE TABLE orders (id INT PRIMARY KEY, changed DATETIME); INSERT INTO orders"
                    + " VALUES (1, NULL)");
    List<Object> sync = List.of(Orders.sync(files, Orders.FIRST_DAY), database.login());
    List<Object> onSpark = List.of(sync, "--engine", "spark");
    Ladle.run(sync, "--master", "yarn").exited(2).misused("--master needs --engine spark");
    Ladle.run(sync, "--conf", "spark.a=b").exited(2).misused("--conf needs --engine spark");
    Ladle.run(onSpark, "--consistent").exited(2).misused("--consistent cannot work");
    Ladle.run(onSpark).refused("no spark-submit", "SPARK_HOME");
    Ladle.runWith(Map.of("LADLE_SPARK_JAR", "/absent.jar"), onSpark).refused("/absent.jar");
    Ladle.run(onSpark, "--conf", "spark.executor.memory").exited(2).misused("has no value");
    for (String setting :
        List.of(
            "dfs.replication=1",
            "spark.submit.deployMode=cluster",
            "spark.speculation.task.duration.threshold=1s")) {
      Ladle.run(onSpark, "--conf", setting)
          .exited(2)
          .misused(setting.substring(0, setting.indexOf('=')));
    }
    try (SparkHome spark = new SparkHome(SparkVersion.SPARK_4)) {
      Ladle.runWith(
              spark.environment(), onSpark, "--master", "spark://127.0.0.1:" + Programs.freePort())
          .exited(2)
          .misused("cannot reach the local path " + files);
      Ladle.start(spark.environment(), onSpark, "--master", "local[none]")
          .finish()
          .exited(1)
          .refused("Spark could not start", "local[none]");
    }
    assertThat(files.resolve("dwd_orders/dt=" + Orders.FIRST_DAY)).doesNotExist();
  }

  @Test
  void executorsReadPostgresInOneSnapshotAndWriteOrc() throws Exception {
    JdbcDatabase database =
        Servers.newPostgresDatabase()
            .execute(
                "CREATE TABLE t (id int PRIMARY KEY, name text, u timestamp); INSERT INTO t SELECT"
                    + " n, n, '2024-02-01' FROM generate_series(1, 30000) AS n");
    List<Object> table = List.of(database.login(), "--table", "t", "--warehouse-dir", files);
    try (SparkHome spark = new SparkHome(SparkVersion.SPARK_3_5)) {
      for (String day : List.of("2024-03-01", "2024-03-02")) {
        database.execute("UPDATE t SET name = '%s', u = '%<s' WHERE id %% 1000 = 0".formatted(day));
        Ladle.start(
                spark.environment(),
                "sync",
                table,
                "--check-column",
                "u",
                "--as-orcfile",
                "--dt",
                day,
                TWO_EXECUTORS)
            .finish()
            .succeeded();
      }
    }
    assertThat(files.resolve("dwd_t/dt=2024-03-01/_ladle.json"))
        .content()
        .contains("ONE_MOMENT", ".orc");
    assertThat(Ladle.run("verify", table).succeeded().out()).contains("30,000");
  }

  @ParameterizedTest
  @EnumSource(SparkVersion.class)
  void executorsMergeAndAuditIcebergOnS3WithKeysThatOnlyLadleHas(SparkVersion version)
      throws Exception {
    TestDatabase database =
        TestDatabase.create()
            .execute(
                "CREATE TABLE t (id "
                    + (version == SparkVersion.SPARK_4 ? "VARCHAR(9)" : "INT")
                    + " PRIMARY KEY, name VARCHAR(60), u DATETIME, KEY (u)); INSERT INTO t SELECT"
                    + " n, CONCAT('n', n), '2024-02-01' FROM "
                    + Tables.numbers(30_000));
    Location root = Disk.S3.newDirectory(files);
    Path site = Files.createDirectory(files.resolve("site"));
    new SiteDirectory(site).write("core-site.xml", Servers.s3().hadoopSettings());
    EventLog events = new EventLog(files.resolve("events"));
    try (SparkHome spark = new SparkHome(version);
        ManagedCatalog catalog = new ManagedCatalog(Duration.ofSeconds(40))) {
      List<Object> table =
          List.of(
              database.login(),
              "--table",
              "t",
              "--check-column",
              "u",
              "--warehouse-dir",
              root,
              catalog.options(ManagedCatalog.SECRET),
              "--iceberg-managed");
      Map<String, String> environment = new HashMap<>(spark.environment());
      environment.putAll(Map.of("AWS_ACCESS_KEY_ID", "", "AWS_SECRET_ACCESS_KEY", ""));
      Ladle.run("sync", table, "--dt", Lake.day(0)).succeeded();
      database.execute(
          "UPDATE t SET name = 'new', u = '2024-03-01 10:00' WHERE id % 1000 = 1; DELETE FROM t"
              + " WHERE id % 1000 = 2; UPDATE t SET name = 'unstamped' WHERE id % 10000 = 3");
      Ladle.Run night =
          Ladle.start(
                  environment,
                  "sync",
                  table,
                  "-conf",
                  site.resolve("core-site.xml"),
                  "--dt",
                  Lake.day(1),
                  TWO_EXECUTORS,
                  events.options(),
                  "--verbose")
              .finish()
              .succeeded();

      assertThat(night.err()).contains("mended 3 rows").doesNotContain(LocalS3.SECRET_KEY);
      assertThat(events.text())
          .contains(
              "ReadTask",
              "KeySampleTask",
              "StoredSumsTask",
              "SourceSumsTask",
              "RowComparisonTask",
              "ChangedRowsTask",
              "CopyTask")
          .doesNotContain(LocalS3.SECRET_KEY);
      assertThat(
              Traces.of(new LocalLocation(spark.path().resolve("work")), files, LocalS3.SECRET_KEY))
          .isEmpty();
      assertThat(PyIceberg.rows(root.child("dwd_t"), Lake.day(1), Lake.EVERY_ROW))
          .isEqualTo(database.rows(Lake.EVERY_ROW));
    }
  }
}
