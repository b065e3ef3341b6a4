package dev.ladle.it.verify;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.ladle.common.run.Engine;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.RunContext;
import dev.ladle.common.run.Tasks;
import dev.ladle.common.run.Warning;
import dev.ladle.common.storage.LocalLocation;
import dev.ladle.extractor.registry.Sources;
import dev.ladle.extractor.source.ReadOptions;
import dev.ladle.extractor.source.SourceDatabase;
import dev.ladle.pipeline.verify.Verification;
import dev.ladle.pipeline.verify.Verifier;
import dev.ladle.pipeline.verify.VerifyOptions;
import dev.ladle.pipeline.verify.VerifyTarget;
import dev.ladle.tables.directory.DirectoryLock;
import dev.ladle.tables.directory.DirectoryTable;
import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.Servers;
import dev.ladle.testkit.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class VerifyIT {
  private static final String TABLE =
      "CREATE TABLE t (id INT PRIMARY KEY, v VARCHAR(20), n INT, "
          + Copy.OLD
          + ", KEY (u));"
          + Copy.insert("t (id, v, n)", "n, CONCAT('v', n), n", 1000);

  private static final class NoWarnings implements Reporter {
    @Override
    public void notice(String message) {}

    @Override
    public void warning(Warning code, String message) {
      throw new AssertionError(message);
    }

    @Override
    public Progress progress(String phase, long expectedRows) {
      return rows -> {};
    }
  }

  @TempDir Path warehouse;

  private Copy copy(String... options) throws Exception {
    return Copy.of(
            warehouse,
            TABLE,
            Stream.concat(Stream.of("--check-column", "u"), Stream.of(options))
                .toArray(String[]::new))
        .synced(1);
  }

  @Test
  void namesWhatDiffersAndRepairsIt() throws Exception {
    Copy copy = copy("--deletes", "drop");
    copy.execute(
        "UPDATE t SET v = NULL WHERE id = 5; DELETE FROM t WHERE id = 600; INSERT INTO t (id)"
            + " VALUES (-3)");

    assertThat(copy.verify().exited(3).out())
        .contains(
            "1 missing, 1 extra, 1 different",
            "missing   id=-3",
            "extra     id=600",
            "different id=5 in v",
            "--repair");
    assertThat(recorded(copy).get("differs").getAsBoolean()).isTrue();

    assertThat(copy.verify("--repair").succeeded().out()).contains("repaired", "no differences");
    copy.assertEqual(1, "SELECT id, v, n FROM t");
    assertThat(recorded(copy).get("differs").getAsBoolean()).isFalse();

    copy.execute("UPDATE t SET v = 'next', u = '2024-03-02 12:00' WHERE id = 6")
        .synced(2, "--verify")
        .assertEqual(2, "SELECT id, v, n FROM t");
  }

  private static JsonObject recorded(Copy copy) throws IOException {
    return JsonParser.parseString(Files.readString(copy.snapshot(1).resolve("_verified.json")))
        .getAsJsonObject();
  }

  @Test
  void findsWhatACascadeChangedWithoutAStamp() throws Exception {
    Copy copy =
        Copy.of(
                warehouse,
                """
                CREATE TABLE parent (id INT PRIMARY KEY);
                CREATE TABLE t (id INT PRIMARY KEY, p INT, u TIMESTAMP NOT NULL DEFAULT CURRENT_TIMESTAMP ON UPDATE CURRENT_TIMESTAMP,
                  FOREIGN KEY (p) REFERENCES parent (id) ON DELETE SET NULL);
                INSERT INTO parent VALUES (1), (2);
                INSERT INTO t VALUES (1, 1, '2024-01-01'), (2, 2, '2024-01-01')\
                """,
                "--check-column",
                "u")
            .synced(1);
    copy.execute("DELETE FROM parent WHERE id = 2");

    Ladle.Run night = copy.sync(2, "--verify", "--audit=off", "--keep-snapshots", 1).exited(3);
    assertThat(night.out()).contains("different id=2 in p");
    assertThat(copy.snapshot(1)).as("nothing is removed while the latest differs").exists();
  }

  @Test
  void findsACopyWhoseTimesAreAllEightHoursOff() throws Exception {
    JsonObject found = copy().execute("UPDATE t SET u = u - INTERVAL 8 HOUR").found(3);
    assertThat(found.get("differentColumns").toString()).isEqualTo("{\"u\":1000}");
    assertThat(found.getAsJsonArray("samples")).hasSize(10);
  }

  @Test
  void rowsThatTheNextNightReadsArePendingAndNotRepaired() throws Exception {
    Copy copy =
        copy()
            .execute(
                """
                UPDATE t SET v = 'later', u = '2024-03-02 09:00' WHERE id % 100 = 0;
                INSERT INTO t VALUES (2000, 'late commit', 0, '2024-03-01 23:55')\
                """);
    JsonObject found = copy.found(0, "--repair");
    assertThat(Copy.counts(found)).isEqualTo("changed=11");
    assertThat(Copy.fetched(found)).isZero();
    assertThat(Copy.counts(copy.found(3, "--lookback", "1m"))).isEqualTo("missing=1 changed=10");

    copy.execute("INSERT INTO t VALUES (3000, 'no night reads this', 0, '2999-01-01')");
    assertThat(Copy.counts(copy.found(0, "--repair"))).isEqualTo("missing=1 changed=11");
    assertThat(copy.rows(1, "SELECT id FROM t WHERE v NOT LIKE 'v%'")).containsExactly("3000");
  }

  @Test
  void aLateStampOnAnEqualRowIsNotPending() throws Exception {
    Copy copy =
        Copy.of(warehouse, TABLE + "UPDATE t SET u = '2024-03-05'", "--check-column", "u")
            .synced(1);
    assertThat(Copy.counts(copy.execute("UPDATE t SET v = '' WHERE id = 1").found(0)))
        .isEqualTo("changed=1");
  }

  @Test
  void writesDuringTheComparisonAreNeverDifferences() throws Exception {
    Copy copy = copy();
    AtomicBoolean verifying = new AtomicBoolean(true);
    Tasks.run(
        List.of(true, false),
        2,
        writes -> {
          try (Connection connection = copy.database().connect();
              Statement statement = connection.createStatement()) {
            for (int id = 1; writes && verifying.get() && id <= 1000; id++) {
              statement.execute(
                  "UPDATE t SET n = 0, u = NOW() WHERE id = "
                      + id * 7 % 1000
                      + "; INSERT INTO t (id, u) VALUES ("
                      + -id
                      + ", NOW()); DO SLEEP(0.002)");
            }
            for (int run = 0; !writes && run < 5; run++) {
              copy.verify().succeeded();
            }
            return writes;
          } catch (SQLException e) {
            throw new IOException(e);
          } finally {
            verifying.set(false);
          }
        });
    assertThat(Copy.counts(copy.found(0))).startsWith("changed=");
  }

  @Test
  void aRowThatGoesRightAfterTheNightsKeyScanIsPending() throws Exception {
    Copy copy = copy("--deletes", "drop").execute("DELETE FROM t WHERE id = 1");
    try (SourceDatabase database =
        Sources.connect(
            Sources.login(copy.database().url(), "root", null, Map.of()), 2, Reporter.NONE)) {
      VerifyTarget subject =
          VerifyTarget.latest(
              new DirectoryTable(DirectoryTable.snapshots(new LocalLocation(warehouse), "t"))
                  .state(),
              "t",
              List.of(database),
              null);
      Verification found =
          new Verifier(
                  subject.table(),
                  new ReadOptions(1, List.of(), false, 0),
                  RunContext.of(Engine.THREADS, new NoWarnings()))
              .check(subject.snapshot().published(), new VerifyOptions(Duration.ZERO, true));
      assertThat(found.differs()).isFalse();
      assertThat(found.pending().changed()).isOne();
    }
    assertThat(Copy.counts(Copy.verification(copy.sync(1, "--verify", "--json").exited(3))))
        .as("a run that scanned no keys")
        .isEqualTo("extra=1");
  }

  @Test
  void retriesAChecksumWhoseConnectionIsKilled() throws Exception {
    Copy copy =
        Copy.of(
                warehouse,
                TABLE + "CREATE TABLE pause (seconds INT); INSERT INTO pause VALUES (0)",
                "--where",
                "IF(id = 700, SLEEP((SELECT seconds FROM pause)), 0) = 0")
            .synced(1);
    copy.execute("UPDATE pause SET seconds = 60; UPDATE t SET n = 0 WHERE id = 701");
    CompletableFuture<Ladle.Run> run = CompletableFuture.supplyAsync(copy::verify);
    List<String> sleeping = List.of();
    while (sleeping.isEmpty() && !run.isDone()) {
      sleeping =
          copy.database()
              .rows(
                  "SELECT id FROM information_schema.processlist WHERE db = DATABASE() AND state ="
                      + " 'User sleep' AND info LIKE '%SHA2%' AND id <> CONNECTION_ID()");
    }
    copy.execute("UPDATE pause SET seconds = 0; KILL " + sleeping.get(0));
    assertThat(run.join().exited(3).out()).contains(": 1 different");
    assertThat(run.join().err()).contains("again");
  }

  @Test
  void comparesAViewWithAnAccountThatMayOnlySelect() throws Exception {
    Copy copy =
        Copy.of(
                warehouse,
                TABLE
                    + "RENAME TABLE t TO base; CREATE VIEW t AS SELECT id, UPPER(v) AS v, n / 3 AS"
                    + " third, n * 0.1e0 AS tenth FROM base",
                "--merge-key",
                "id")
            .synced(1);
    String name = copy.database().name();
    copy.execute(
        "CREATE USER " + name + "_reader; GRANT SELECT ON " + name + ".t TO " + name + "_reader");
    List<Object> verify =
        List.of(
            "verify",
            "--connect",
            copy.database().url(),
            "--username",
            name + "_reader",
            "--snapshot-dir",
            warehouse.resolve("dwd_t"),
            "--json");
    assertThat(Copy.fetched(Copy.verification(Ladle.runFarAway(verify).succeeded()))).isZero();
    copy.execute("UPDATE base SET n = 0 WHERE id = 1");
    assertThat(Copy.counts(Copy.verification(Ladle.runFarAway(verify).exited(3))))
        .isEqualTo("different=1");
  }

  @Test
  void repairLeavesKeptRowsAlone() throws Exception {
    Copy copy =
        copy("--deletes=keep")
            .execute("DELETE FROM t WHERE id = 1; UPDATE t SET n = 0 WHERE id = 2");
    assertThat(Copy.counts(copy.found(0, "--repair"))).isEqualTo("different=1 kept=1");
    assertThat(copy.rows(1, "SELECT id, n FROM t WHERE id < 3 ORDER BY id"))
        .containsExactly("1|1", "2|0");
  }

  @Test
  void repairLeavesMarksAloneUnlessTheRowIsBack() throws Exception {
    Copy copy = copy("--deletes", "mark").execute("DELETE FROM t WHERE id < 3").synced(2).synced(3);
    assertThat(Copy.counts(copy.found(0))).isEqualTo("marked=2");

    copy.execute("INSERT INTO t (id, v, n) VALUES (2, 'v2', 2); DELETE FROM t WHERE id = 3");
    assertThat(Copy.counts(copy.found(0, "--repair"))).isEqualTo("extra=1 different=1 marked=1");
    assertThat(copy.rows(3, "SELECT id, deleted_dt FROM t WHERE id < 4 ORDER BY id"))
        .containsExactly("1|2024-03-02", "2|NULL", "3|2024-03-03");
  }

  @Test
  void skipsColumnsUnderAnotherRule() throws Exception {
    Copy copy =
        copy("--rule", "n=keep", "--stamp", "merged_at").execute("UPDATE t SET n = 0 WHERE id < 3");
    assertThat(copy.verify().succeeded().out())
        .contains("column n, merged by the rule keep")
        .doesNotContain("merged_at");

    copy.execute("UPDATE t SET v = 'x' WHERE id = 1; INSERT INTO t (id, v, n) VALUES (0, 'y', 7)")
        .verify("--repair")
        .succeeded();
    assertThat(copy.rows(1, "SELECT id, v, n FROM t WHERE id < 2 ORDER BY id"))
        .containsExactly("0|y|7", "1|x|1");
  }

  @Test
  void expectsNoRowThatMeetsDeleteWhen() throws Exception {
    Copy copy = copy("--delete-when", "v = 'v1' OR v = 'gone'");
    assertThat(Copy.counts(copy.found(0))).isEmpty();

    // The condition is Ladle's, which compares text as bytes, and not MySQL's.
    copy.execute("UPDATE t SET v = 'gone' WHERE id = 2; INSERT INTO t (id, v) VALUES (0, 'GONE')");
    assertThat(Copy.counts(copy.found(0, "--repair"))).isEqualTo("missing=1 extra=1");
    assertThat(copy.rows(1, "SELECT id FROM t WHERE id < 4 ORDER BY id")).containsExactly("0", "3");
  }

  @Test
  void comparesOnlyCurrentVersions() throws Exception {
    Copy copy = copy("--history", "--deletes", "drop", "--change-column", "change");
    copy.execute(
            "UPDATE t SET v = 'b', u = '2024-03-02 01:00' WHERE id = 1; DELETE FROM t WHERE id = 2")
        .synced(2)
        .synced(3);
    assertThat(Copy.fetched(copy.found(0))).isZero();

    copy.execute(
        "UPDATE t SET v = 'c' WHERE id = 1; UPDATE t SET u = '2024-03-04 01:00' WHERE id = 3;"
            + " INSERT INTO t (id, v) VALUES (2, 'back')");
    assertThat(Copy.counts(copy.found(0, "--repair"))).isEqualTo("missing=1 different=1 changed=1");
    assertThat(copy.rows(3, "SELECT id, v, valid_to FROM t WHERE id < 3 ORDER BY id, valid_to"))
        .containsExactly(
            "1|v1|2024-03-01",
            "1|b|2024-03-02",
            "1|c|9999-12-31",
            "2|v2|2024-03-01",
            "2|back|9999-12-31");
  }

  @Test
  void followsTheFilterAndTheColumnsOfTheManifest() throws Exception {
    Copy copy =
        copy("--where", "id < 10 OR id > 990 -- both ends", "--columns", "id,v")
            .execute("UPDATE t SET n = 0; UPDATE t SET v = '' WHERE id IN (9, 10)");
    assertThat(Copy.counts(copy.found(3))).isEqualTo("different=1");
  }

  @Test
  void goesOnAfterTheTableWasAltered() throws Exception {
    Copy copy =
        copy()
            .execute(
                "ALTER TABLE t DROP v, ADD w INT DEFAULT 7 FIRST; UPDATE t SET n = 0 WHERE id = 1");
    JsonObject found = copy.found(0, "--repair");
    assertThat(Copy.counts(found)).isEqualTo("different=1");
    assertThat(found.getAsJsonObject("skippedColumns").keySet()).containsExactly("w", "v");

    copy.execute(
        "ALTER TABLE t MODIFY id BIGINT, MODIFY n DECIMAL(20,2); INSERT INTO t (id) VALUES (1 <<"
            + " 40)");
    found = copy.found(3);
    assertThat(Copy.counts(found)).isEqualTo("missing=1");
    assertThat(Copy.fetched(found)).isLessThan(300);
    copy.verify("--repair").refused("id, n", "Run sync first");
    copy.synced(2, "--verify").assertEqual(2, "SELECT id, w, n FROM t");
  }

  @Test
  void comparesEachShardWithItsOwnRows() throws Exception {
    Copy copy =
        Copy.of(
                warehouse,
                TABLE
                    + "RENAME TABLE t TO t_0; CREATE TABLE t_1 LIKE t_0; INSERT INTO t_1 SELECT *"
                    + " FROM t_0",
                "--shard-tables",
                "t_\\d",
                "--check-column",
                "u",
                "--deletes",
                "drop",
                "--audit",
                "off")
            .synced(1);
    assertThat(Copy.fetched(copy.found(0))).isZero();
    copy.execute("DELETE FROM t_0 WHERE id = 1; UPDATE t_1 SET n = 0 WHERE id = 2").synced(2);
    assertThat(copy.verify("--repair").succeeded().out())
        .contains(": 1 different", ".t_1', id=2 in n");
    assertThat(copy.rows(2, "SELECT right(shard, 1), id, n FROM t WHERE id < 3 ORDER BY ALL"))
        .containsExactly("0|2|2", "1|1|1", "1|2|0");

    Ladle.Run withoutOne = copy.execute("DROP TABLE t_0").verify("--repair").succeeded();
    assertThat(withoutOne.err()).contains("Could not compare 999 rows");
    assertThat(copy.rows(2, "SELECT count(*) FROM t")).containsExactly("1999");
  }

  @Test
  void verifiesAndRepairsOnHdfsFromAConfigFile() throws Exception {
    TestDatabase database =
        TestDatabase.create().execute(TABLE + "CREATE TABLE no_rows (id INT PRIMARY KEY)");
    Path config =
        Files.writeString(
            warehouse.resolve("nightly.yaml"),
            "connect: "
                + database.url()
                + "\nusername: root\nwarehouse-dir: "
                + Servers.hdfs().uri("/" + database.name())
                + "\ntables:\n  - table: t\n    check-column: u\n  - table: no_rows\n");
    Ladle.run("sync", "--config", config).succeeded();
    database.execute("UPDATE t SET n = 0 WHERE id = 1");

    assertThat(Ladle.run("verify", "--config", config).exited(3).out())
        .contains("1 succeeded, 1 with differences (t)");
    Ladle.run("verify", "--config", config, "--repair").succeeded();
    Ladle.run("verify", "--config", config, "--only", "t").succeeded();
  }

  @Test
  void refusesWhatItCannotCompareOrShouldNotRepair() throws Exception {
    Copy copy = Copy.of(warehouse, TABLE, "--deletes", "drop");
    copy.verify().refused("holds no snapshot");
    copy.synced(1).verify("--max-deleted", 5).misused("--repair");
    Copy.of(warehouse, TABLE)
        .verify("--repair")
        .refused("is a copy of " + copy.database().name() + ".t");

    copy.execute("DELETE FROM t WHERE id > 700")
        .verify("--repair")
        .refused("300", "--max-deleted 300");
    assertThat(copy.rows(1, "SELECT count(*) FROM t")).containsExactly("1000");
    try (DirectoryLock running =
        DirectoryLock.take(new LocalLocation(warehouse.resolve("dwd_t/.ladle-table-lock")))) {
      copy.verify("--repair", "--max-deleted", 300).refused("lock");
      copy.verify().exited(3);
      running.checkHeld();
    }
    copy.verify("--repair", "--max-deleted", 300).succeeded();
    copy.assertEqual(1, "SELECT id FROM t");
  }
}
