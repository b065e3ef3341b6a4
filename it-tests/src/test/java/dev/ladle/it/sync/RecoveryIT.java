package dev.ladle.it.sync;

import static dev.ladle.testkit.Nightly.EVE;
import static dev.ladle.testkit.Nightly.FIRST;
import static dev.ladle.testkit.Nightly.SECOND;
import static dev.ladle.testkit.Nightly.names;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.ladle.testkit.Duck;
import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.Nightly;
import dev.ladle.testkit.servers.Programs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RecoveryIT {
  @TempDir Path root;

  private Nightly ofManyRows() throws Exception {
    return Nightly.ofThreeRows(root)
        .execute(
            "INSERT INTO t SELECT id + (SELECT MAX(id) FROM t), name, u FROM t;".repeat(14)
                + "ANALYZE TABLE t");
  }

  private void killLoadAtNoon(Nightly table, Object... options) throws Exception {
    Ladle.Started load =
        Ladle.start(
            Map.of(),
            table.commandAt("2024-03-01T12:00:00Z"),
            "--dt",
            FIRST,
            "-m",
            "2",
            "--max-rows-per-second",
            "10000",
            List.of(options));
    Path firstSplitDone = root.resolve("dwd_t/.ladle-load/.read-0-0.json");
    await()
        .atMost(Duration.ofMinutes(1))
        .pollInterval(Duration.ofMillis(20))
        .until(() -> Files.exists(firstSplitDone) && Files.size(firstSplitDone) > 0);
    table.sync(FIRST).refused("Another run holds the lock", "process " + load.process().pid());
    load.process().destroyForcibly();
    load.finish();
    assertThat(table.snapshot(FIRST)).doesNotExist();
  }

  @Test
  void aKilledFullLoadResumesAndLaterWindowsCoverWhatChangedMeanwhile() throws Exception {
    Nightly table = ofManyRows();
    killLoadAtNoon(table);
    table.execute("UPDATE t SET name = 'meanwhile', u = '2024-03-01 13:00' WHERE id = 1");
    assertThat(table.sync(FIRST).succeeded().err()).contains("Resuming");
    assertThat(table.names(FIRST)).hasSize(49_152).startsWith("1|a");
    table.sync(SECOND).succeeded();
    assertThat(table.names(SECOND))
        .isEqualTo(table.db().rows("SELECT id, name FROM t ORDER BY id"));
    assertThat(table.files()).noneMatch(path -> path.contains("/."));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aFullLoadTakesNoSplitsFromBeforeRowsWereCorrected(boolean nightBetween) throws Exception {
    Nightly table = ofManyRows().loaded();
    killLoadAtNoon(table, "--full");
    if (nightBetween) {
      table.sync(FIRST).succeeded();
    }

    table.execute("UPDATE t SET name = 'corrected'").sync(FIRST, "--full").succeeded();

    assertThat(Duck.rows(table.snapshot(FIRST), "SELECT DISTINCT name FROM t"))
        .containsExactly("corrected");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "RENAME TABLE t TO old, other TO t",
        "TRUNCATE t; INSERT INTO t SELECT * FROM other",
        "ALTER TABLE t ADD fixed VARCHAR(20) DEFAULT 'other' AFTER name; ALTER TABLE t DROP name;"
            + " ALTER TABLE t RENAME COLUMN fixed TO name"
      })
  void aLoadTakesNoSplitsFromAnotherTableOfTheSameName(String replacement) throws Exception {
    Nightly table =
        ofManyRows()
            .execute("CREATE TABLE other LIKE t; INSERT INTO other SELECT id, 'other', u FROM t");
    killLoadAtNoon(table);

    table.execute(replacement).sync(FIRST).succeeded();

    assertThat(Duck.rows(table.snapshot(FIRST), "SELECT name, count(*) FROM t GROUP BY 1"))
        .containsExactly("other|49152");
  }

  @Test
  void aLoadThatWasKilledBeforeMidnightResumesAfterIt() throws Exception {
    Nightly table = ofManyRows();
    killLoadAtNoon(table);
    table.execute("UPDATE t SET name = 'meanwhile', u = '2024-03-01 13:00' WHERE id = 1");

    assertThat(table.sync(SECOND).succeeded().err()).contains("Resuming");

    assertThat(table.names(SECOND))
        .isEqualTo(table.db().rows("SELECT id, name FROM t ORDER BY id"));
  }

  @Test
  void aCatchUpTakesNoStaleSplitsFromAKilledReload() throws Exception {
    Nightly table = ofManyRows().loaded().execute("ALTER TABLE t FORCE");
    killLoadAtNoon(table);
    table.execute("UPDATE t SET name = 'meanwhile', u = '2024-03-01 13:00' WHERE id = 1");
    table.sync(SECOND).succeeded();
    assertThat(table.names(SECOND).get(0)).isEqualTo("1|meanwhile");
  }

  @Test
  void aCrashBetweenTheIncrementAndTheSnapshotHeals() throws Exception {
    Nightly table = Nightly.ofThreeRows(root).loaded();
    table
        .execute("UPDATE t SET name = 'A', u = '2024-03-01 10:00' WHERE id < 3")
        .sync(FIRST)
        .succeeded();
    Files.move(table.snapshot(FIRST), root.resolve("dwd_t/.dt=" + FIRST + ".ladle-new-1"));
    table
        .execute("UPDATE t SET name = 'again', u = '2024-03-02 10:00' WHERE id = 1")
        .sync(SECOND)
        .succeeded();

    assertThat(names(table.increment(FIRST))).containsExactly("1|A", "2|A");
    assertThat(table.names(SECOND)).containsExactly("1|again", "2|A", "3|c");
    assertThat(table.files()).noneMatch(path -> path.contains("/."));
  }

  @Test
  void aCrashBetweenTheTwoRenamesOfAReplacementHeals() throws Exception {
    Nightly table =
        Nightly.ofThreeRows(root).loaded(Nightly.KEEP).execute("DELETE FROM t WHERE id = 1");
    Files.move(table.snapshot(EVE), root.resolve("dwd_t/.dt=" + EVE + ".ladle-old"));
    assertThat(table.sync(FIRST).succeeded().err()).contains("Restored");
    assertThat(table.names(FIRST)).containsExactly("1|a", "2|b", "3|c");
  }

  @Test
  void aDayWhoseSnapshotWasRemovedIsRebuiltWithItsIncrement() throws Exception {
    Nightly table = Nightly.ofThreeRows(root).loaded();
    table
        .execute(
            "INSERT INTO t VALUES (4, 'brief', '2024-03-01 09:00'); UPDATE t SET name = 'A', u ="
                + " '2024-03-01 10:00' WHERE id = 1")
        .sync(FIRST)
        .succeeded();
    Programs.delete(table.snapshot(FIRST));

    table
        .execute(
            "DELETE FROM t WHERE id = 4; UPDATE t SET name = 'again', u = '2024-03-02 10:00' WHERE"
                + " id = 1")
        .sync(SECOND)
        .succeeded();

    assertThat(names(table.increment(FIRST))).containsExactly("1|A", "4|brief");
    assertThat(table.names(FIRST)).containsExactly("1|A", "2|b", "3|c", "4|brief");
    assertThat(table.names(SECOND)).startsWith("1|again");
  }

  @Test
  void aSecondRunOfADayKeepsWhatTheFirstCalledEachChange() throws Exception {
    List<String> tracked = List.of("--change-column", "op");
    Nightly table = Nightly.ofThreeRows(root).loaded(tracked);
    table.execute(
        "INSERT INTO t VALUES (4, 'd', '2024-03-01 09:00'), (5, 'e', '2024-03-01 09:00'); UPDATE t"
            + " SET name = 'A', u = '2024-03-01 10:00' WHERE id = 1");
    Ladle.run(table.commandAt("2024-03-01T12:00:00Z"), "--dt", FIRST, tracked).succeeded();

    table
        .execute("UPDATE t SET name = 'x', u = '2024-03-01 13:00' WHERE id IN (2, 5)")
        .sync(FIRST, tracked)
        .succeeded();
    table.sync(FIRST, tracked, "--force").succeeded();
    table.sync(SECOND, tracked).succeeded();

    assertThat(Duck.rows(table.snapshot(FIRST), "SELECT op FROM t ORDER BY id"))
        .containsExactly("updated", "updated", "unchanged", "inserted", "inserted");
    assertThat(Duck.rows(table.snapshot(SECOND), "SELECT DISTINCT op FROM t"))
        .containsExactly("unchanged");
  }

  @ParameterizedTest
  @ValueSource(strings = {"_SUCCESS", "_temporary/0/part-m-00000", ".hive-staging/000000_0"})
  void aDirectoryWithOnlyAJobsLeftoversIsNoFinishedDay(String leftover) throws Exception {
    Nightly table = Nightly.ofThreeRows(root).loaded();
    Path file = table.snapshot(FIRST).resolve(leftover);
    Files.createDirectories(file.getParent());
    Files.createFile(file);

    table
        .execute("UPDATE t SET name = 'A', u = '2024-03-01 10:00' WHERE id = 1")
        .sync(FIRST)
        .succeeded();

    assertThat(table.names(FIRST)).containsExactly("1|A", "2|b", "3|c");
  }
}
