package dev.ladle.it.sync;

import static dev.ladle.it.Nightly.EVE;
import static dev.ladle.it.Nightly.FIRST;
import static dev.ladle.it.Nightly.SECOND;
import static dev.ladle.it.Nightly.names;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.ladle.it.Ladle;
import dev.ladle.it.Nightly;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RecoveryIT {
  @TempDir Path root;

  private Nightly ofManyRows() throws Exception {
    return Nightly.ofThreeRows(root)
        .execute(
            "INSERT INTO t SELECT id + (SELECT MAX(id) FROM t), name, u FROM t;".repeat(14)
                + "ANALYZE TABLE t");
  }

  private void killLoadAtNoon(Nightly table) throws Exception {
    Ladle.Started load =
        Ladle.start(
            Map.of(),
            table.commandAt("2024-03-01T12:00:00Z"),
            "--dt",
            FIRST,
            "-m",
            "2",
            "--max-rows-per-second",
            "10000");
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

  @Test
  void aCatchUpTakesNoStaleSplitsFromAKilledReload() throws Exception {
    Nightly table = ofManyRows().loaded().execute("ALTER TABLE t ADD tier INT");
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
    Nightly table = Nightly.ofThreeRows(root).loaded().execute("DELETE FROM t WHERE id = 1");
    Files.move(table.snapshot(EVE), root.resolve("dwd_t/.dt=" + EVE + ".ladle-old"));
    assertThat(table.sync(FIRST).succeeded().err()).contains("Restored");
    assertThat(table.names(FIRST)).containsExactly("1|a", "2|b", "3|c");
  }
}
