package dev.ladle.it.erase;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import dev.ladle.common.storage.Location;
import dev.ladle.testkit.Disk;
import dev.ladle.testkit.Killer;
import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.Nightly;
import dev.ladle.testkit.PyIceberg;
import dev.ladle.testkit.Servers;
import dev.ladle.testkit.TestDatabase;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class EraseIT {
  private static final List<String> DAYS = List.of(Nightly.EVE, Nightly.FIRST, Nightly.SECOND);
  private static final List<String> FIRST_ADDRESS = List.of("--where", "email = 'u77@x.org'");

  @TempDir Path temporary;
  private People people;
  private Nightly table;

  @BeforeEach
  void create() throws Exception {
    people = People.in(temporary);
    table = people.table();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "--deletes=drop",
        "--deletes=keep",
        "--deletes=mark",
        "--history",
        "--table-format=iceberg",
        "--merge-key=email,id"
      })
  void aRowThatMatchedOnOneDayGoesFromAll(String option) throws Exception {
    people.threeDays(option);
    table.execute(People.LEAVE).sync(Nightly.THIRD).succeeded();
    List<List<String>> others = new ArrayList<>();
    for (String day : DAYS) {
      others.add(people.rows(day, "FROM t WHERE id <> 77 ORDER BY ALL"));
    }
    people
        .erase(option.contains("email") ? List.of("--where", "name = 'Zoe'") : FIRST_ADDRESS)
        .succeeded();
    for (int i = 0; i < 2; i++) {
      assertThat(people.traces()).isEmpty();
      for (String day : DAYS) {
        assertThat(people.rows(day, "FROM t ORDER BY ALL"))
            .isEqualTo(others.get(DAYS.indexOf(day)));
      }
      people.run("verify").succeeded();
      people.run("rebuild", "--from", Nightly.FIRST).succeeded();
    }
    assertThat(people.run("cat", "--deleted", "--format", "csv").succeeded().out())
        .doesNotContain("77");
    table.sync("2024-03-04", "--verify").succeeded();
  }

  @ParameterizedTest
  @ValueSource(strings = {"--as-textfile", "--as-orcfile", "--as-avrodatafile"})
  void everyFileFormatIsErased(String format) throws Exception {
    people.threeDays(format).table().execute(People.LEAVE);
    people.erase(FIRST_ADDRESS).succeeded();
    for (String day : DAYS) {
      assertThat(people.run("cat", "--dt", day, "--format", "csv").succeeded().out())
          .hasLineCount(21)
          .doesNotContain(People.PERSONAL);
    }
    assertThat(people.traces()).isEmpty();
    table.sync(Nightly.THIRD, "--verify").succeeded();
  }

  @ParameterizedTest
  @CsvSource({"append, hive", "append, iceberg", "replace, hive", "replace, iceberg"})
  void everyModeIsErased(String mode, String format) throws Exception {
    table.execute("UPDATE t SET u = '2024-02-29 09:00'");
    for (String day : DAYS) {
      table.execute(
          "INSERT INTO t SELECT MAX(id) + 100, UUID(), 'x', 'y', 0, '" + day + " 11:00' FROM t");
      people
          .run(
              "sync",
              "--mode",
              mode,
              "--table-format",
              format,
              "--dt",
              day,
              mode.equals("append") ? List.of("--check-column", "u") : List.of())
          .succeeded();
    }
    people.erase("--where", "id = 77").refused("source still holds 1 row");
    table.execute(People.LEAVE);
    people.erase("--where", "id = 77").succeeded();
    assertThat(people.traces()).isEmpty();
    people.run("sync", "--dt", Nightly.THIRD).succeeded();
    people.run("verify").succeeded();
    if (format.equals("iceberg")) {
      Location copy = people.root().child(mode.equals("append") ? "ods_t" : "dwd_t");
      assertThat(PyIceberg.rows(copy, "", People.CELLS))
          .isEqualTo(table.db().rows("SELECT id, email, name, phone FROM t ORDER BY id"));
      assertThat(PyIceberg.rows(copy, Nightly.FIRST, "SELECT count(*) FROM t"))
          .containsExactly("22");
    }
  }

  @Test
  void aDryRunCountsEachDayAndOnlyPartitionsWithAMatchAreWritten() throws Exception {
    people.threeDays().table().execute(People.LEAVE);
    List<String> before = table.files();
    JsonObject planned =
        people
            .erase(FIRST_ADDRESS, "--dry-run", "--json")
            .succeeded()
            .json()
            .getAsJsonArray("tables")
            .get(0)
            .getAsJsonObject();
    assertThat(table.files()).isEqualTo(before);
    assertThat(planned.getAsJsonArray("periods").asList())
        .map(
            period ->
                period.getAsJsonObject().get("dt").getAsString()
                    + " "
                    + period.getAsJsonObject().get("rows"))
        .containsExactly(
            Nightly.EVE + " 1", Nightly.FIRST + " 1", Nightly.SECOND + " 1", Nightly.FIRST + " 1");
    JsonObject untouched = Nightly.manifest(table.increment(Nightly.SECOND));
    Ladle.Run run = people.erase(FIRST_ADDRESS).succeeded();
    assertThat(run.out())
        .contains("t: erased 4 rows in 4 partitions")
        .doesNotContain(People.PERSONAL);
    assertThat(Nightly.manifest(table.increment(Nightly.SECOND))).isEqualTo(untouched);
    assertThat(people.erase(FIRST_ADDRESS).succeeded().err()).contains("[no-match]");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT 1",
        "UPDATE t SET n = 5, u = '2024-03-03' WHERE id = 77",
        "DELETE FROM t WHERE id = 77; INSERT INTO t VALUES (78, 'a', 'Zoe', '', 0, NULL)"
      })
  void aPersonWhoIsStillInTheSourceStopsIt(String change) throws Exception {
    people.threeDays().table().execute(change);
    List<String> before = table.files();
    for (String condition : List.of("id IN (77, 78)", "name = 'Zoe'")) {
      people.erase("--where", condition).refused("source still holds 1 row", "Nothing was erased");
    }
    assertThat(table.files()).isEqualTo(before);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anAnonymousRowFollowsTheSource(boolean copiedAlready) throws Exception {
    people
        .threeDays(Nightly.KEEP)
        .table()
        .execute(
            "ALTER TABLE t DROP phone; UPDATE t SET email = 'gone', name = NULL, u = '2024-03-03"
                + " 10:00' WHERE id = 77");
    if (copiedAlready) {
      table.sync(Nightly.THIRD).succeeded();
      people.erase("--where", "id = 77").refused("--keep-current");
    }
    assertThat(
            people
                .erase("--where", "id = 77", copiedAlready ? List.of("--keep-current") : List.of())
                .succeeded()
                .out())
        .contains("still in the source");
    assertThat(people.traces()).isEmpty();
    table.sync(Nightly.THIRD, "--verify").succeeded();
    assertThat(people.rows(Nightly.THIRD, "SELECT id, email, name FROM t"))
        .contains("77|gone|NULL");
  }

  @Test
  void aRowThatWasAnonymisedWithoutANewStampIsReadAgain() throws Exception {
    people
        .threeDays(Nightly.KEEP)
        .table()
        .execute("UPDATE t SET email = 'gone', name = NULL, phone = NULL WHERE id = 77");
    people.erase("--where", "id = 77").succeeded();
    table.sync(Nightly.THIRD, "--verify").succeeded();
    assertThat(people.rows(Nightly.THIRD, People.CELLS)).contains("77|gone|NULL|NULL");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "merge | UPDATE t SET name = 'closed' WHERE id = 77",
        "replace | ALTER TABLE t DROP PRIMARY KEY, DROP KEY email; UPDATE t SET n = 5 WHERE id ="
            + " 77",
        "append | UPDATE t SET n = 5 WHERE id = 77"
      })
  void aChangeThatLeavesThePersonKnownStopsIt(String mode, String change) throws Exception {
    table.execute(mode.equals("replace") ? change.split(";", -1)[0] : "SELECT 1");
    people
        .run(
            "sync",
            "--mode",
            mode,
            "--dt",
            Nightly.EVE,
            mode.equals("append") ? List.of("--check-column", "u") : List.of())
        .succeeded();
    table.execute(change.replaceFirst(".*;", ""));
    people.erase("--where", "id = 77").refused("source still holds 1 row");
  }

  @Test
  void theReceiptNamesAColumnThatMayBeTheSameUnderAFormerName() throws Exception {
    table
        .loaded()
        .execute(People.LEAVE + "; ALTER TABLE t RENAME COLUMN email TO mail")
        .sync(Nightly.FIRST)
        .succeeded();
    assertThat(people.erase("--where", "mail = 'u77@x.org'").succeeded().out())
        .contains("beyond reach: the column email in 1 partition");
    assertThat(
            people.erase("--where", "mail = 'u77@x.org' OR email = 'u77@x.org'").succeeded().out())
        .doesNotContain("beyond reach");
    assertThat(people.traces()).isEmpty();
  }

  @Test
  void aValueIsHashedWhereItsColumnIs() throws Exception {
    people
        .threeDays()
        .table()
        .sync(Nightly.THIRD, "--mask", "email=hash,phone=last4", "--mask-key-file", people.key())
        .succeeded();
    table.execute(People.LEAVE);
    Ladle.run(
            "delete",
            table.root().resolve("dwd_t"),
            "--all-partitions",
            "--where",
            "email = 'v77@x.org'")
        .refused("masked by hash", "ladle erase");
    people.erase("--where", "email LIKE 'v77%'").misused("stored as a hash");
    people.erase("--where", "phone = '555-77'").refused("masked by last4");
    people.erase("--person-column", "email", "--person", "v77@x.org").succeeded();
    assertThat(people.traces()).isEmpty();
    assertThat(people.rows(Nightly.THIRD, "SELECT count(*) FROM t")).containsExactly("20");
  }

  @Test
  void aRenamedWidenedOrNewColumnStillFindsTheRightRows() throws Exception {
    people
        .threeDays()
        .table()
        .execute(
            "ALTER TABLE t MODIFY id BIGINT, ADD note TEXT; UPDATE t SET note = 'x' WHERE id <> 77")
        .sync(Nightly.THIRD, "--rename-column", "email=mail")
        .succeeded();
    table.execute(People.LEAVE);
    people.erase("--where", "note IS NULL OR mail = 'nobody'").succeeded();
    assertThat(people.traces()).isEmpty();
    assertThat(people.rows(Nightly.EVE, "SELECT count(*) FROM t")).containsExactly("20");
  }

  @Test
  void aDeletedKeyGoesAfterItsRowsHaveExpired() throws Exception {
    table
        .loaded("--merge-key", "email", "--keep-snapshots", 1)
        .execute(People.LEAVE)
        .sync(Nightly.FIRST)
        .succeeded();
    assertThat(people.traces()).containsExactly("ods_t/dt=2024-03-01/_removed-0");
    assertThat(people.erase("--where", "id = 77").succeeded().out())
        .contains("beyond reach: the deleted keys");
    assertThat(people.erase(FIRST_ADDRESS).succeeded().out()).contains("1 deleted key");
    assertThat(people.traces()).isEmpty();
  }

  @Test
  void icebergKeepsNoRowBehindItsDeletesOrInItsEarlierDirectories() throws Exception {
    table
        .loaded()
        .sync(Nightly.FIRST, "--table-format", "iceberg", "--keep-snapshots", 1)
        .succeeded();
    table.execute("DELETE FROM t WHERE id IN (2, 77)").sync(Nightly.SECOND).succeeded();
    table.sync(Nightly.SECOND, "--full").succeeded();
    assertThat(people.traces())
        .anyMatch(name -> name.startsWith("dwd_t/data/"))
        .anyMatch(name -> name.startsWith("dwd_t/_directories/dt="));
    assertThat(people.erase(FIRST_ADDRESS).succeeded().out()).contains("1 hidden row");
    assertThat(people.traces()).isEmpty();
    assertThat(people.rows(Nightly.SECOND, People.CELLS))
        .isEqualTo(table.db().rows("SELECT id, email, name, phone FROM t ORDER BY id"));
    JsonObject metadata = PyIceberg.metadata(people.root().child("dwd_t"));
    people.erase(FIRST_ADDRESS).succeeded();
    assertThat(PyIceberg.metadata(people.root().child("dwd_t"))).isEqualTo(metadata);
  }

  @Test
  void whatCrashesLeftGoesAndWhatOthersLeftIsNamed() throws Exception {
    people.threeDays().table().execute(People.LEAVE);
    for (String name :
        List.of(
            "dwd_t/.ladle-load/.read-0",
            "ods_t/.dt=2024-03-03.ladle-new-1f/x",
            "dwd_t/backup/rows.csv")) {
      Files.createDirectories(table.root().resolve(name).getParent());
      Files.writeString(table.root().resolve(name), "Zoe");
    }
    Files.writeString(
        table.root().resolve("dwd_t/.ladle-failure.json"),
        "{\"failedAt\": \"2024-03-03T00:00:00Z\", \"exitCode\": 3, \"error\": \"Zoe\"}");
    Path tmp = Files.createDirectory(temporary.resolve("tmp"));
    String dead = UUID.randomUUID().toString();
    Files.createFile(tmp.resolve("ladle-owner-" + dead));
    Files.writeString(
        Files.createDirectory(tmp.resolve("ladle-verify-" + dead + "-1")).resolve("rows"), "Zoe");
    Ladle.Run run =
        Ladle.start(
                Map.of("LADLE_OPTS", "-Djava.io.tmpdir=" + tmp),
                "erase",
                table.db().login(),
                "--table",
                "t",
                "--warehouse-dir",
                table.root(),
                FIRST_ADDRESS)
            .finish()
            .succeeded();
    assertThat(run.out()).contains("beyond reach: " + table.root().resolve("dwd_t/backup"));
    assertThat(run.err()).contains("[beyond-reach]");
    assertThat(people.traces()).containsExactly("dwd_t/backup/rows.csv");
    assertThat(tmp).isEmptyDirectory();
    people.run("status").refused("failed at");
  }

  @Test
  void anotherToolsPartitionIsErasedOnceItIsDescribed() throws Exception {
    people.threeDays().table().execute(People.LEAVE);
    Files.writeString(
        Files.createDirectories(table.snapshot("2024-01-01")).resolve("part-m-00000"),
        "1,name\n77,Zoe\n");
    people.erase(FIRST_ADDRESS).refused("--schema");
    people.erase(FIRST_ADDRESS, "--schema", "id int, name string").succeeded();
    assertThat(people.traces()).isEmpty();
    assertThat(Ladle.run("cat", table.snapshot("2024-01-01"), "--format", "csv").out())
        .isEqualToNormalizingNewlines("id,name\n1,name\n");
  }

  @Test
  void aTableThatTheSourceHasDroppedCanBeErased() throws Exception {
    people.threeDays().table().execute("DROP TABLE t");
    people.erase(FIRST_ADDRESS).succeeded();
    assertThat(people.traces()).isEmpty();
  }

  @Test
  void aRequestThatIsUnclearChangesNothing() throws Exception {
    people.threeDays("--where", "id > 0").table().execute("DELETE FROM t");
    List<String> before = table.files();
    people.erase().misused("one of --where");
    people.erase("--where", "TRUE").misused("no column");
    people.erase("--where", "mail = 'x' AND id = 1").refused("mail", "no such column");
    people.erase("--person", 77).refused("--person-column");
    people.erase("--person", "", "--person-column", "id").misused("empty");
    assertThat(
            people
                .erase("--person", "u77@x.org", "--person-column", "id")
                .refused("number 1", "whole number")
                .err())
        .doesNotContain(People.PERSONAL);
    Ladle.run(
            "erase",
            table.db().login(),
            "--table",
            "other",
            "--warehouse-dir",
            table.root(),
            FIRST_ADDRESS)
        .refused("no copy");
    Ladle.run(
            "erase",
            TestDatabase.create().login(),
            "--table",
            "t",
            "--warehouse-dir",
            table.root(),
            FIRST_ADDRESS)
        .refused("is a copy of");
    assertThat(table.files()).isEqualTo(before);
  }

  @ParameterizedTest
  @ValueSource(strings = {"hive", "iceberg"})
  void aKilledRunIsFinishedByTheNext(String format) throws Exception {
    people
        .threeDays("--table-format", format)
        .table()
        .execute(People.LEAVE)
        .sync(Nightly.THIRD)
        .succeeded();
    Killer killer = new Killer(table.root().resolve("dwd_t/.ladle-table-lock"), new Random(1));
    int kills = 0;
    while (kills < 4
        && killer.kill(
            List.of(
                "erase",
                table.db().login(),
                "--table",
                "t",
                "--warehouse-dir",
                table.root(),
                FIRST_ADDRESS))) {
      kills++;
    }
    people.erase(FIRST_ADDRESS).succeeded();
    assertThat(people.traces()).isEmpty();
    people.run("verify").succeeded();
  }

  @Test
  void theReceiptNamesStoresThatKeepDeletedFiles() throws Exception {
    Location hdfs = Disk.HDFS.newDirectory(temporary);
    Servers.s3().client().createBucket(request -> request.bucket("versioned"));

    Map<String, String> keepers =
        Map.of(hdfs.toString(), "HDFS snapshots of", "s3a://versioned/w", "which is versioned");
    keepers
        .keySet()
        .forEach(
            root ->
                Ladle.run("sync", table.db().login(), "--table", "t", "--warehouse-dir", root)
                    .succeeded());
    Servers.s3()
        .client()
        .putBucketVersioning(
            request ->
                request
                    .bucket("versioned")
                    .versioningConfiguration(versions -> versions.status("Enabled")));
    Servers.hdfs().fileSystem().allowSnapshot(Disk.hadoopPath(hdfs));
    Servers.hdfs().fileSystem().createSnapshot(Disk.hadoopPath(hdfs));
    table.execute(People.LEAVE);
    keepers.forEach(
        (root, keeper) ->
            assertThat(
                    Ladle.run(
                            "erase",
                            table.db().login(),
                            "--table",
                            "t",
                            "--warehouse-dir",
                            root,
                            FIRST_ADDRESS,
                            "--dry-run")
                        .succeeded()
                        .out())
                .contains(keeper));
  }
}
