package dev.ladle.it.sync;

import static dev.ladle.testkit.Nightly.EVE;
import static dev.ladle.testkit.Nightly.FIRST;
import static dev.ladle.testkit.Nightly.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.testkit.Duck;
import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.Nightly;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a run does when it is told nothing. */
class DefaultsIT {
  @TempDir Path root;

  @Test
  void aNewTableDropsDeletedRows() throws Exception {
    Nightly table = Nightly.ofThreeRows(root).loaded().execute("DELETE FROM t WHERE id = 2");
    table.sync(FIRST).succeeded();
    assertThat(table.names(FIRST)).containsExactly("1|a", "3|c");
    assertThat(Ladle.run("status", root).succeeded().out()).contains("deletes drop");
  }

  @ParameterizedTest
  @CsvSource({"keep, , name, b", "mark, , deleted_dt, 2024-03-01", "mark, gone=Y, gone, Y"})
  void aTableKeepsItsPolicy(String policy, String mark, String column, String value)
      throws Exception {
    Nightly table =
        Nightly.ofThreeRows(root)
            .loaded("--deletes", policy, mark == null ? List.of() : List.of("--mark", mark))
            .execute("DELETE FROM t WHERE id = 2");
    table.sync(FIRST).succeeded();
    assertThat(Duck.rows(table.snapshot(FIRST), "SELECT " + column + " FROM t WHERE id = 2"))
        .containsExactly(value);
    assertThat(Ladle.run("status", root, "--json").succeeded().out())
        .contains("\"deletes\":\"" + policy + "\"");
  }

  @Test
  void anotherToolsExtraRowsNeedAChoiceBeforeAnyDayIsCaughtUp() throws Exception {
    Nightly table = Nightly.ofThreeRows(root);
    Ladle.run(
            "import",
            table.db().login(),
            "--table",
            "t",
            "--as-parquetfile",
            "--target-dir",
            table.snapshot(EVE))
        .succeeded();
    table
        .execute("DELETE FROM t WHERE id = 2")
        .sync(SECOND)
        .refused("1 row", "--deletes drop, keep or mark");
    assertThat(table.snapshot(FIRST)).doesNotExist();
    table.sync(SECOND, "--deletes", "keep").succeeded();
    assertThat(table.names(SECOND)).hasSize(3);
  }

  @ParameterizedTest
  @CsvSource({"PRIMARY KEY, '1 inserted, 1 updated'", "NOT NULL, '2 inserted, 0 updated'"})
  void aReplacedTableHasTrueCountsAndIsNotEmptiedUnasked(String key, String counts)
      throws Exception {
    Nightly table =
        Nightly.of(
            root,
            "CREATE TABLE t (id INT "
                + key
                + ", name TEXT); INSERT INTO t VALUES (1, 'a'), (2, 'b'), (3, 'c')");
    List<Object> command =
        List.of(table.command(), "--mode", "replace", "--keep-snapshots", 1, "--dt");
    Ladle.run(command, EVE).succeeded();
    table.execute("UPDATE t SET name = 'x' WHERE id = 1; UPDATE t SET id = 4 WHERE id = 2");
    assertThat(Ladle.run(command, FIRST).succeeded().out()).contains(counts);
    table.execute("TRUNCATE t");
    Ladle.run(command, SECOND).refused("3 of its 3 rows", "--max-deleted 3");
    assertThat(table.names(FIRST)).hasSize(3);
  }

  @Test
  void anOpenDayHasNoSuccessMarker() throws Exception {
    Nightly table = Nightly.ofThreeRows(root).loaded();
    Ladle.run(table.commandAt("2024-03-01T12:00:00Z"), "--dt", "today").succeeded();
    Ladle.run(
            "import",
            table.db().loginAt(Instant.parse("2024-03-01T12:00:00Z")),
            "--table",
            "t",
            "--check-column",
            "u",
            "--dt",
            FIRST,
            "--target-dir",
            root.resolve("imported"))
        .succeeded();
    for (Path open :
        List.of(table.snapshot(FIRST), table.increment(FIRST), root.resolve("imported"))) {
      assertThat(open.resolve("_SUCCESS")).doesNotExist();
      assertThat(open.resolve("_OPEN")).exists();
    }
    table.sync(FIRST).succeeded();
    assertThat(table.snapshot(FIRST).resolve("_SUCCESS")).exists();
  }

  @Test
  void statusFailsForAFailedTable() throws Exception {
    Nightly.ofThreeRows(root).loaded().execute("DROP TABLE t").sync(FIRST).exited(1);
    Ladle.run("status", root).refused("t failed");
  }

  @ParameterizedTest
  @ValueSource(strings = {"2024-03-01 16:20:00", "2024-03-01 20:00:00"})
  void aStampFromAZoneBehindIsNotLost(String stamp) throws Exception {
    Nightly table =
        Nightly.ofThreeRows(root)
            .loaded("--deletes", "keep")
            .execute("UPDATE t SET u = '2024-03-01 16:20' WHERE id = 1");
    Ladle.run(table.commandAt("2024-03-02T00:30:00Z")).succeeded();
    table.execute(
        "UPDATE t SET name = 'behind', u = '"
            + stamp
            + "' WHERE id = 2; INSERT INTO t VALUES (4, 'new', '"
            + stamp
            + "')");
    Ladle.run(table.commandAt("2024-03-03T00:30:00Z")).succeeded();
    assertThat(table.names(SECOND)).containsExactly("1|a", "2|behind", "3|c", "4|new");
  }

  @Test
  void aQuietTableIsNotReadAgainForThat() throws Exception {
    Nightly table =
        Nightly.ofThreeRows(root).loaded().execute("UPDATE t SET u = '2024-03-01 16:20'");
    Ladle.run(table.commandAt("2024-03-02T00:30:00Z")).succeeded();
    assertThat(Nightly.completeUntil(table.snapshot(FIRST))).isEqualTo("2024-03-02T00:00Z");
    Ladle.run(table.commandAt("2024-03-03T00:30:00Z")).succeeded();
    assertThat(
            Nightly.manifest(table.increment(SECOND))
                .getAsJsonObject("counts")
                .get("read")
                .getAsInt())
        .isZero();
  }

  @ParameterizedTest
  @CsvSource({
    "p0, ''",
    "p2, 'ALTER TABLE t REORGANIZE PARTITION p1 INTO (PARTITION p2 VALUES LESS THAN (20), PARTITION"
        + " p1 VALUES LESS THAN MAXVALUE);'"
  })
  void anExchangedPartitionIsRead(String partition, String before) throws Exception {
    Nightly table =
        Nightly.of(
                root,
                "CREATE TABLE t (id INT PRIMARY KEY, name TEXT, u DATETIME) PARTITION BY RANGE (id)"
                    + " (PARTITION pa VALUES LESS THAN (0), PARTITION p0 VALUES LESS THAN (10),"
                    + " PARTITION p1 VALUES LESS THAN MAXVALUE); INSERT INTO t VALUES (1, 'a',"
                    + " '2024-02-01'), (11, 'a', '2024-02-01')")
            .loaded();
    table.execute(
        before
            + "CREATE TABLE s (id INT PRIMARY KEY, name TEXT, u DATETIME); INSERT INTO s VALUES ("
            + (before.isEmpty() ? 1 : 11)
            + ", 'staged', '2024-02-01'); ALTER TABLE t EXCHANGE PARTITION "
            + partition
            + " WITH TABLE s");
    table.sync(FIRST, "--verify").succeeded();
    assertThat(table.names(FIRST)).isEqualTo(table.db().rows("SELECT id, name FROM t ORDER BY id"));
    table.execute(
        "ALTER TABLE t REORGANIZE PARTITION pa INTO (PARTITION pb VALUES LESS THAN (-5), PARTITION"
            + " pa VALUES LESS THAN (0))");
    assertThat(table.sync(SECOND).succeeded().out()).doesNotContain("whole table");
  }

  @Test
  void aSecondRowWithAKeyThatNoIndexBacksStopsTheRun() throws Exception {
    Nightly table =
        Nightly.of(
                root,
                "CREATE TABLE t (id INT, name TEXT, u DATETIME); INSERT INTO t VALUES (1, 'a',"
                    + " '2024-02-01')")
            .loaded("--merge-key", "id");
    table
        .execute("INSERT INTO t VALUES (1, 'other', '2024-03-01 10:00')")
        .sync(FIRST, "--merge-key", "id")
        .refused("share a key");
  }
}
