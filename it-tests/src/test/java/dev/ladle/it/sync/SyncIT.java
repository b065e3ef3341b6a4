package dev.ladle.it.sync;

import static dev.ladle.testkit.Nightly.EVE;
import static dev.ladle.testkit.Nightly.FIRST;
import static dev.ladle.testkit.Nightly.SECOND;
import static dev.ladle.testkit.Nightly.THIRD;
import static dev.ladle.testkit.Nightly.completeUntil;
import static dev.ladle.testkit.Nightly.names;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import dev.ladle.testkit.Duck;
import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.Nightly;
import dev.ladle.testkit.Servers;
import dev.ladle.testkit.TestDatabase;
import dev.ladle.testkit.servers.Hdfs;
import dev.ladle.testkit.servers.Programs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SyncIT {
  @TempDir Path root;

  @Test
  void loadsEverythingAndThenEachNightsChanges() throws Exception {
    Nightly table = Nightly.ofThreeRows(root).loaded();
    assertThat(root.resolve("ods_t")).doesNotExist();
    table.execute(
        "UPDATE t SET name = 'B', u = '2024-03-01 10:00' WHERE id = 2; INSERT INTO t VALUES (4,"
            + " 'd', '2024-03-01 23:59:59'), (5, 'e', '2024-03-02')");

    assertThat(table.sync(FIRST).succeeded().out())
        .contains(
            "read 2 rows",
            "1 inserted, 1 updated, 0 unchanged",
            table.snapshot(FIRST).toString(),
            table.increment(FIRST).toString());
    assertThat(names(table.increment(FIRST))).containsExactly("2|B", "4|d");
    assertThat(table.names(FIRST)).containsExactly("1|a", "2|B", "3|c", "4|d");
    assertThat(table.names(EVE)).containsExactly("1|a", "2|b", "3|c");
    assertThat(table.files()).noneMatch(path -> path.contains("/."));
  }

  @Test
  void catchesUpInOrderAndLeavesFinishedDaysAlone() throws Exception {
    Nightly table = Nightly.ofThreeRows(root).loaded();
    table.execute(
        "INSERT INTO t VALUES (4, 'd', '2024-03-01 12:00'), (5, 'e', '2024-03-03 12:00')");
    JsonObject report =
        table
            .sync(THIRD, "--json")
            .succeeded()
            .json()
            .getAsJsonArray("tables")
            .get(0)
            .getAsJsonObject();

    assertThat(report.getAsJsonArray("days").asList())
        .extracting(day -> day.getAsJsonObject().get("dt").getAsString())
        .containsExactly(FIRST, SECOND, THIRD);
    assertThat(names(table.increment(SECOND))).isEmpty();
    assertThat(table.names(SECOND)).hasSize(4);
    assertThat(table.names(THIRD)).hasSize(5);

    List<String> files = table.files();
    table.execute("UPDATE t SET name = 'late', u = '2024-03-03 13:00' WHERE id = 1");
    assertThat(table.sync(THIRD).succeeded().out()).contains("finished already");
    table.sync(FIRST).succeeded();
    table.sync(FIRST, "--force").refused("Cannot redo", THIRD);
    table.sync("2024-01-01").refused("Cannot make", THIRD);
    table.sync("2999-01-01").refused("future");
    table.sync("0224-03-01").refused("Check the year");
    assertThat(table.files()).isEqualTo(files);
  }

  @Test
  void forceMergesAFreshReadOntoTheLatestDay() throws Exception {
    Nightly table = Nightly.ofThreeRows(root).loaded();
    table
        .execute("UPDATE t SET name = 'first', u = '2024-03-01 10:00' WHERE id = 1")
        .sync(FIRST)
        .succeeded();
    table.execute(
        "UPDATE t SET name = 'second', u = '2024-03-02 10:00' WHERE id = 1; INSERT INTO t VALUES"
            + " (4, 'late', '2024-03-01 00:01')");
    table.sync(FIRST, "--force").succeeded();

    assertThat(names(table.increment(FIRST))).containsExactly("1|first", "4|late");
    assertThat(table.names(FIRST)).containsExactly("1|first", "2|b", "3|c", "4|late");
  }

  @Test
  void todayStaysOpenUntilARunAfterItsEnd() throws Exception {
    Nightly table = Nightly.ofThreeRows(root).loaded();
    table.execute("INSERT INTO t VALUES (4, 'morning', '2024-03-01 08:00')");
    assertThat(syncAt(table, "2024-03-01T09:00:00Z", "--dt", FIRST).out()).contains("(open)");
    table.execute("INSERT INTO t VALUES (5, 'noon', '2024-03-01 12:00')");
    assertThat(syncAt(table, "2024-03-01T13:00:00Z", "--dt", FIRST).out())
        .contains("(open)", "read 1 row");
    table.execute("INSERT INTO t VALUES (6, 'night', '2024-03-01 23:00')");
    assertThat(syncAt(table, "2024-03-02T02:00:00Z").out())
        .contains(FIRST)
        .doesNotContain("(open)");

    assertThat(names(table.increment(FIRST))).containsExactly("4|morning", "5|noon", "6|night");
    assertThat(table.names(FIRST)).hasSize(6);
    assertThat(syncAt(table, "2024-03-02T03:00:00Z").out()).contains("finished already");
  }

  private Ladle.Run syncAt(Nightly table, String clock, String... options) {
    return Ladle.run(table.commandAt(clock), List.of(options)).succeeded();
  }

  @Test
  void withoutACheckColumnEachRunReadsTheWholeTableForThatDayOnly() throws Exception {
    Nightly table = Nightly.ofThreeRows(root);
    Ladle.run(table.command(), "--dt", EVE, "--changes", "window").succeeded();
    table.execute("UPDATE t SET name = 'quiet' WHERE id = 1; DELETE FROM t WHERE id = 3");
    Ladle.run(table.command(), "--dt", THIRD, "--deletes", "drop").succeeded();

    assertThat(table.list("dwd_t")).containsExactly("dt=" + EVE, "dt=" + THIRD);
    assertThat(table.names(THIRD)).containsExactly("1|quiet", "2|b");
    assertThat(names(table.increment(THIRD))).containsExactly("1|quiet", "2|b");
  }

  @Test
  void fullFindsUnstampedChangesAndKeepsDeletedRows() throws Exception {
    Nightly table = Nightly.ofThreeRows(root).loaded(Nightly.KEEP);
    table
        .execute(
            "UPDATE t SET name = 'quiet' WHERE id = 1; DELETE FROM t WHERE id = 3; INSERT INTO t"
                + " VALUES (4, 'd', '2024-03-02 05:00')")
        .sync(SECOND, "--full")
        .succeeded();

    assertThat(table.names(FIRST)).containsExactly("1|a", "2|b", "3|c");
    assertThat(table.names(SECOND)).containsExactly("1|quiet", "2|b", "3|c", "4|d");
    assertThat(names(table.increment(SECOND))).containsExactly("1|quiet", "4|d");
  }

  @ParameterizedTest
  @CsvSource({
    "--where,id > 1,true",
    "--merge-key,name,true",
    "--timestamps,string,true",
    "--check-column,made,false",
    "--time-zone,+08:00,false",
    "--compression-codec,zstd,false"
  })
  void aChangedSettingNeedsFull(String option, String value, boolean afresh) throws Exception {
    Nightly table =
        Nightly.ofThreeRows(root)
            .execute("ALTER TABLE t ADD made DATETIME")
            .loaded(Nightly.KEEP)
            .execute("DELETE FROM t WHERE id = 3");
    List<String> files = table.files();
    table.sync(FIRST, option, value).refused("--full");
    assertThat(table.files()).isEqualTo(files);

    assertThat(
            table
                .sync(FIRST, option, value, "--full", "--allow-discard")
                .succeeded()
                .err()
                .contains("afresh"))
        .isEqualTo(afresh);
    assertThat(table.names(FIRST).contains("3|c")).isEqualTo(!afresh);
    assertThat(table.names(EVE)).hasSize(3);
    table.sync(SECOND, option, value).succeeded();
  }

  @Test
  void aKeyThatHoldsATimeStartsAfreshOnlyWithANewZone() throws Exception {
    Nightly table =
        Nightly.ofThreeRows(root)
            .loaded("--merge-key", "id,u", Nightly.KEEP)
            .execute("DELETE FROM t WHERE id = 3");
    table.sync(FIRST, "--merge-key", "id,u", "--full").succeeded();
    assertThat(table.names(FIRST)).hasSize(3);
    table
        .sync(SECOND, "--merge-key", "id,u", "--full", "--allow-discard", "--time-zone", "+08:00")
        .succeeded();
    assertThat(table.names(SECOND)).hasSize(2);
  }

  @Test
  void theManifestKeepsLayoutZoneAndFormat() throws Exception {
    Nightly table =
        Nightly.ofThreeRows(root)
            .loaded(
                "--partition-column",
                "ss_dt",
                "--dt-format",
                "yyyyMMdd",
                "--time-zone",
                "+08:00",
                "--as-textfile",
                "--fields-terminated-by",
                "\\t");
    table
        .execute("UPDATE t SET name = NULL, u = '2024-03-01 10:00' WHERE id = 2")
        .sync(FIRST)
        .succeeded();

    Path snapshot = root.resolve("dwd_t/ss_dt=20240301");
    assertThat(completeUntil(snapshot)).isEqualTo("2024-03-02T00:00+08:00");
    assertThat(Files.readAllLines(snapshot.resolve(table.list("dwd_t/ss_dt=20240301").get(2))))
        .containsExactly(
            "1\ta\t2024-02-01 00:00:00.0",
            "2\tnull\t2024-03-01 10:00:00.0",
            "3\tc\t2024-02-03 00:00:00.0");
    table.sync(SECOND, "--dt-format", "yyyy-MM-dd").refused("layouts");
  }

  @Test
  void lostSnapshotsAreNoFirstRun() throws Exception {
    Nightly table = Nightly.ofThreeRows(root).loaded();
    table.sync(FIRST).succeeded();
    Programs.delete(root.resolve("dwd_t"));
    Files.createDirectories(table.snapshot(FIRST));
    table.sync(SECOND).refused("has no snapshot", "--full");
    table.sync(SECOND, "--full").succeeded();
    assertThat(table.names(SECOND)).hasSize(3);
  }

  @Test
  void aSnapshotThatDisagreesWithItsManifestIsNotBuiltOn() throws Exception {
    Nightly table = Nightly.ofThreeRows(root).loaded();
    String part = table.list("dwd_t/dt=" + EVE).get(2);
    Files.delete(table.snapshot(EVE).resolve(part));
    table.sync(FIRST).refused(part, "missing");
    assertThat(table.snapshot(FIRST)).doesNotExist();
  }

  @Test
  void anotherJobsIncrementIsNotOverwritten() throws Exception {
    Nightly table = Nightly.ofThreeRows(root).loaded();
    Path theirs =
        Files.writeString(
            Files.createDirectories(table.increment(FIRST)).resolve("part-m-00000"), "1,a\n");
    table.sync(FIRST).refused("did not write", "--increment-dir");
    assertThat(theirs).hasContent("1,a");
  }

  @Test
  void keysComeFromTheOptionThePrimaryKeyOrAUniqueOne() throws Exception {
    Nightly table =
        Nightly.of(
            root,
            "CREATE TABLE t (id INT NOT NULL, name VARCHAR(9), u DATETIME, KEY (u)); INSERT INTO t"
                + " VALUES (1, 'a', '2024-02-01'), (1, 'a', '2024-02-01')");
    table.sync(EVE).refused("no primary key", "--merge-key");
    table.sync(EVE, "--merge-key", "id").refused("No unique index", "Two rows have the key id=1");
    assertThat(table.files()).isEmpty();

    table.execute("DELETE FROM t LIMIT 1; ALTER TABLE t ADD UNIQUE (id)");
    assertThat(table.sync(EVE).succeeded().err()).isEmpty();
    assertThat(table.names(EVE)).containsExactly("1|a");
  }

  @Test
  void badInputChangesNothing() throws Exception {
    Nightly table = Nightly.ofThreeRows(root.resolve("warehouse"));
    List<Object> rest = List.of("--warehouse-dir", table.root(), "--table");
    Ladle.run("sync", table.db().login(), "--password", "wrong-secret", rest, "t")
        .refused("refused the login");
    Ladle.run(
            "sync", "--connect", "jdbc:mysql://127.0.0.1:" + Programs.freePort() + "/x", rest, "t")
        .refused("Cannot reach");
    Ladle.run("sync", table.db().login(), rest, "absent").refused("absent", "--table");
    Ladle.run(table.command(), "--check-column", "nope").refused("nope", "id, name, u");
    Ladle.run(table.command(), "--check-column", "name").refused("varchar(20)", "DATETIME");
    table.sync(EVE, "--delete-when", "gone = 1").refused("gone");
    table.sync(EVE, "--split-by", "nope").refused("--split-by");
    table.sync(EVE, "--fields-terminated-by", ";").exited(2).misused("--as-textfile");
    table.sync(EVE, "--lookback", "soon").exited(2).misused("10m");
    assertThat(table.sync(EVE, "--pasword=hunter2").exited(2).misused("--password").err())
        .doesNotContain("hunter2");
    assertThat(table.sync(EVE, "-P=hunter2").exited(2).err()).doesNotContain("hunter2");
    assertThat(table.root()).doesNotExist();

    Files.writeString(table.root(), "a file");
    table.sync(EVE).refused(table.root().toString());
  }

  @Test
  void jsonIsOneObjectOnFailureToo() throws Exception {
    Nightly table = Nightly.ofThreeRows(root);
    JsonObject failed = table.sync("2999-01-01", "--json").exited(1).json();
    assertThat(failed.get("error").getAsString()).contains("future");
    assertThat(failed.getAsJsonArray("tables").get(0).getAsJsonObject().get("status").getAsString())
        .isEqualTo("failed");
    assertThat(table.sync(EVE, "--json", "--nonsense").exited(2).json().get("exitCode").getAsInt())
        .isEqualTo(2);
  }

  @Test
  void aDryRunShowsThePlanAndWritesNothing() throws Exception {
    Nightly table = Nightly.ofThreeRows(root);
    assertThat(table.sync(EVE, "--dry-run").succeeded().out())
        .contains("whole table", "about 3 rows", "1 split");
    assertThat(table.files()).isEmpty();
    List<String> files = table.loaded().files();
    assertThat(table.sync(FIRST, "--dry-run").succeeded().out())
        .contains(
            "from 2024-02-29T23:50:00Z up to 2024-03-02T00:00:00Z",
            "SELECT `id`, `name`, `u`",
            table.increment(FIRST).toString(),
            table.snapshot(FIRST).toString());
    assertThat(table.files()).isEqualTo(files);
  }

  @Test
  void mergeRulesCarryOnNightAfterNight() throws Exception {
    List<String> rules =
        List.of(
            "--history",
            "--change-column",
            "op",
            "--delete-when",
            "name = 'gone'",
            "--rule",
            "name=coalesce");
    Nightly table = Nightly.ofThreeRows(root).loaded(rules);
    table
        .execute("UPDATE t SET name = ELT(id, 'A', 'gone', NULL), u = '2024-03-01 10:00'")
        .sync(SECOND, rules)
        .succeeded();

    String query =
        "SELECT id, name, op, valid_from::VARCHAR, valid_to::VARCHAR FROM t ORDER BY id,"
            + " valid_from";
    assertThat(Duck.rows(table.snapshot(FIRST), query))
        .containsExactly(
            "1|a|updated|2024-02-29|2024-02-29",
            "1|A|updated|2024-03-01|9999-12-31",
            "2|b|deleted|2024-02-29|2024-02-29",
            "3|c|updated|2024-02-29|2024-02-29",
            "3|c|updated|2024-03-01|9999-12-31");
    assertThat(Duck.rows(table.snapshot(SECOND), "SELECT op, count(*) FROM t GROUP BY op"))
        .containsExactly("unchanged|5");
    table.sync(THIRD, "--unset=history").refused("--history");
    table.sync(THIRD).succeeded();
    assertThat(Duck.rows(table.snapshot(THIRD), "SELECT count(valid_to) FROM t"))
        .containsExactly("5");
  }

  @Test
  void runsOnHdfs() throws Exception {
    Hdfs hdfs = Servers.hdfs();
    Nightly table = Nightly.ofThreeRows(root);
    List<Object> command =
        List.of(
            "sync",
            table.db().login(),
            "--table",
            "t",
            "--check-column",
            "u",
            "--keep-snapshots",
            "1",
            "--warehouse-dir",
            hdfs.uri("/sync"),
            "--dt");
    Ladle.run(command, EVE).succeeded();
    table.execute("UPDATE t SET name = 'B', u = '2024-03-01 10:00' WHERE id = 2");
    Ladle.run(command, FIRST).succeeded();
    Ladle.run(command, FIRST, "--force").succeeded();

    hdfs.fileSystem()
        .copyToLocalFile(
            false,
            new org.apache.hadoop.fs.Path("/sync/dwd_t"),
            new org.apache.hadoop.fs.Path(root.resolve("dwd_t").toUri()),
            true);
    assertThat(table.list("dwd_t")).containsExactly("dt=" + FIRST);
    assertThat(table.names(FIRST)).containsExactly("1|a", "2|B", "3|c");
  }

  @Test
  void aTableMayBeNamedWithItsDatabase() throws Exception {
    Nightly table = Nightly.ofThreeRows(root);
    List<Object> source =
        List.of(
            TestDatabase.create().login(),
            "--table",
            table.db().name() + ".t",
            "--warehouse-dir",
            root);
    Ladle.run("sync", source, "--check-column", "u", "--dt", EVE).succeeded();

    table.execute("UPDATE t SET name = 'A', u = '2024-03-01 10:00' WHERE id = 1");
    Ladle.run("sync", source, "--check-column", "u", "--dt", FIRST).succeeded();

    assertThat(names(root.resolve("dwd_" + table.db().name() + ".t/dt=" + FIRST)))
        .containsExactly("1|A", "2|b", "3|c");
    Ladle.run("verify", source).succeeded();
  }

  @Test
  void aFinishedDayIsNamed() throws Exception {
    Nightly table = Nightly.ofThreeRows(root).loaded();
    table.sync(SECOND).succeeded();

    assertThat(table.sync(FIRST).succeeded().out()).contains(FIRST + " is finished already");
  }

  @Test
  void aColumnThatThePartitionColumnWouldHideIsWarnedOf() throws Exception {
    Nightly table = Nightly.ofThreeRows(root).execute("ALTER TABLE t ADD DT DATE");

    assertThat(table.sync(EVE).succeeded().err())
        .contains("Warning", "column dt", "--partition-column");
    assertThat(
            new Nightly(table.db(), root.resolve("other"))
                .sync(EVE, "--partition-column", "ds")
                .succeeded()
                .err())
        .isEmpty();
  }

  @Test
  void optionsThatCouldMatchNothingAreRefused() throws Exception {
    Nightly table = Nightly.ofThreeRows(root);

    table
        .sync(EVE, "--change-column", "op", "--delete-when", "op = 'updated'")
        .misused("--delete-when", "op");
    table.sync(EVE, "--rule", "score=greatest").refused("--rule", "score");

    assertThat(table.files()).isEmpty();
  }
}
