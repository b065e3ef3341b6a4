package dev.ladle.it.verify;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DeletesIT {
  @TempDir Path warehouse;

  private Copy copy(int rows, String deletes, Object... more) throws Exception {
    return Copy.of(
            warehouse,
            "CREATE TABLE t (id INT PRIMARY KEY, v INT, "
                + Copy.OLD
                + ");"
                + Copy.insert("t (id, v)", "n, n", rows),
            "--check-column",
            "u",
            "--deletes",
            deletes)
        .synced(1, more);
  }

  @ParameterizedTest
  @CsvSource({"keep, 1 2 3", "drop, 1 3"})
  void keepsOrDropsADeletedRow(String deletes, String ids) throws Exception {
    Copy copy = copy(3, deletes).execute("DELETE FROM t WHERE id = 2").synced(2, "--verify");
    assertThat(copy.rows(2, "SELECT id FROM t ORDER BY id")).containsExactly(ids.split(" "));
  }

  @Test
  void marksTheDayOnceAndClearsItWhenTheRowReturns() throws Exception {
    Copy copy = copy(20, "mark").execute("DELETE FROM t WHERE id IN (1, 2)").synced(2);
    copy.execute("DELETE FROM t WHERE id = 3; INSERT INTO t VALUES (2, 0, '2024-03-03 10:00')")
        .synced(3, "--verify");
    assertThat(copy.rows(3, "SELECT id, v, deleted_dt FROM t WHERE id < 5 ORDER BY id"))
        .containsExactly("1|1|2024-03-02", "2|0|NULL", "3|3|2024-03-03", "4|4|NULL");
  }

  @Test
  void aDeleteAndAnInsertThatLeaveTheCountAloneAreBothSeen() throws Exception {
    copy(20, "drop")
        .execute(
            "DELETE FROM t WHERE id IN (1, 2); INSERT INTO t VALUES (0, 0, '2024-03-02 10:00'), (2,"
                + " 0, '2024-03-02 10:00')")
        .synced(2)
        .assertEqual(2, "SELECT id, v FROM t");
  }

  @Test
  void aRowThatIsBackAfterTheWindowStaysUntilItsNightComes() throws Exception {
    Copy copy =
        copy(3, "drop")
            .execute("DELETE FROM t WHERE id = 2; INSERT INTO t VALUES (2, 0, '2024-03-03 00:30')")
            .synced(2);
    assertThat(copy.rows(2, "SELECT v FROM t WHERE id = 2")).containsExactly("2");
    copy.synced(3).assertEqual(3, "SELECT id, v FROM t");
  }

  @ParameterizedTest
  @ValueSource(strings = {"drop", "mark"})
  void refusesToLoseOverAFifthUnlessAllowed(String deletes) throws Exception {
    Copy copy = copy(100, deletes).execute("DELETE FROM t WHERE id <= 21");
    copy.sync(2).refused("21 of its 100 rows", "--max-deleted");
    copy.sync(2, "--max-deleted", 20).refused("21 of its 100 rows");
    assertThat(copy.snapshot(2)).doesNotExist();
    assertThat(
            Copy.verification(
                    copy.sync(2, "--max-deleted", "21%", "--verify", "--json").succeeded())
                .get("rows")
                .getAsInt())
        .isEqualTo(deletes.equals("drop") ? 79 : 100);
  }

  @Test
  void anEmptyScanNeverEmptiesTheSnapshot() throws Exception {
    Copy copy = copy(1, "drop").execute("TRUNCATE t");
    copy.sync(2).refused("--max-deleted");
    assertThat(copy.snapshot(2)).doesNotExist();
  }

  @Test
  void aFailedScanPublishesNothing() throws Exception {
    // The subquery fails on a row that only the scan of every key comes to.
    Copy copy =
        Copy.of(
                warehouse,
                "CREATE TABLE bad (id INT); CREATE TABLE t (id INT PRIMARY KEY, "
                    + Copy.OLD
                    + ", KEY (u));"
                    + Copy.insert("t (id)", "n", 1000),
                "--check-column",
                "u",
                "--where",
                "(SELECT id FROM bad WHERE bad.id = t.id) IS NULL")
            .synced(1);
    copy.execute("INSERT INTO bad VALUES (700), (700)");
    copy.sync(2, "--deletes", "drop", "--max-deleted", "100%").refused("more than 1 row");
    assertThat(copy.snapshot(2)).doesNotExist();
    copy.synced(2, "--deletes=keep", "--audit=off");
  }

  @Test
  void dropsFromTextSnapshots() throws Exception {
    Copy copy =
        copy(12, "drop", "--as-textfile")
            .execute("DELETE FROM t WHERE id IN (2, 10)")
            .synced(2, "--verify");
    assertThat(idsInText(copy.snapshot(2)))
        .isEqualTo(copy.database().rows("SELECT id FROM t ORDER BY id"));
  }

  @Test
  void dropsFromAnotherToolsSnapshot() throws Exception {
    Copy copy =
        Copy.of(
            warehouse,
            "CREATE TABLE t (id INT PRIMARY KEY, v INT, "
                + Copy.OLD
                + "); INSERT INTO t (id, v) VALUES (1, 1), (10, 10)",
            "--check-column",
            "u",
            "--deletes",
            "drop");
    Files.writeString(
        Files.createDirectories(copy.snapshot(1)).resolve("000000_0"),
        "10,10,2024-01-01 00:00:00.0\n2,2,2024-01-01 00:00:00.0\n1,1,2024-01-01 00:00:00.0\n");
    copy.synced(2, "--schema", "id bigint, v string, u string");
    assertThat(Copy.fetched(copy.found(0))).isZero();
    assertThat(idsInText(copy.snapshot(2))).containsExactly("1", "10");
  }

  private static List<String> idsInText(Path partition) throws IOException {
    try (Stream<Path> files = Files.list(partition)) {
      Path file =
          files
              .filter(each -> each.getFileName().toString().startsWith("part-"))
              .findFirst()
              .orElseThrow();
      return Files.readAllLines(file).stream()
          .map(line -> line.substring(0, line.indexOf(',')))
          .toList();
    }
  }
}
