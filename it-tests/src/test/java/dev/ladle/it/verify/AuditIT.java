package dev.ladle.it.verify;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import dev.ladle.testkit.Duck;
import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.TestDatabase;
import java.nio.file.Path;
import java.time.Instant;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each night compares the copy with the source, and mends it. */
class AuditIT {
  private static final String CELLS = "SELECT id, n FROM t";

  @TempDir Path warehouse;

  private Copy copy(String key, String id, int rows, String... options) throws Exception {
    return Copy.of(
            warehouse,
            "CREATE TABLE t (id "
                + key
                + " PRIMARY KEY, n INT, "
                + Copy.OLD
                + ", KEY (u));"
                + Copy.insert("t (id, n)", id + ", n", rows),
            Stream.concat(Stream.of("--check-column", "u"), Stream.of(options))
                .toArray(String[]::new))
        .synced(1);
  }

  private static JsonObject audit(Ladle.Run run) {
    JsonArray days =
        run.json().getAsJsonArray("tables").get(0).getAsJsonObject().getAsJsonArray("days");
    return days.get(days.size() - 1).getAsJsonObject().getAsJsonObject("audit");
  }

  private static long count(Ladle.Run run, String field) {
    return audit(run.succeeded()).get(field).getAsLong();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "--deletes=drop",
        "--deletes=keep",
        "--deletes=mark",
        "--as-orcfile",
        "--as-textfile",
        "--table-format=iceberg",
        "--history",
        "--mask=n=last4"
      })
  void aChangeWithoutAStampIsMendedCountedAndInTheIncrement(String option) throws Exception {
    Copy copy =
        copy("INT", "n", 50, option)
            .execute(
                "UPDATE t SET n = -12345 WHERE id IN (3, 4); UPDATE t SET n = 77777, u ="
                    + " '2024-03-02' WHERE id = 9; UPDATE t SET n = 88888, u = '2024-03-05' WHERE"
                    + " id = 10");

    Ladle.Run night = copy.sync(2, "--json", "--verify");

    assertThat(count(night, "mended")).isEqualTo(2);
    assertThat(count(night, "compared")).isEqualTo(50);
    assertThat(night.err()).contains("mended 2 rows", "[mended]");
    assertThat(
            Ladle.run("cat", warehouse.resolve("ods_t/dt=2024-03-02"), "--format", "csv")
                .succeeded()
                .out()
                .lines()
                .skip(1))
        .map(line -> line.replaceFirst(",.*", ""))
        .containsExactly("3", "4", "9");
    assertThat(count(copy.sync(3, "--json"), "mended")).isZero();
  }

  @Test
  void rebuildAppliesWhatWasMended() throws Exception {
    Copy copy =
        copy("INT", "n", 50)
            .execute("UPDATE t SET n = 0 WHERE id = 3; DELETE FROM t WHERE id = 4")
            .synced(2);
    PathUtils.deleteDirectory(copy.snapshot(2));
    Ladle.run(
            "rebuild",
            "--table",
            "t",
            "--warehouse-dir",
            warehouse,
            "--from",
            "2024-03-02",
            "--to",
            "2024-03-02")
        .succeeded();
    copy.assertEqual(2, CELLS);
  }

  @Test
  void mendedRowsObeyTheGates() throws Exception {
    Copy copy = copy("INT", "n", 50).execute("UPDATE t SET n = -1 WHERE id < 4");
    assertThat(copy.sync(2, "--assert", "n > 0").exited(3).err()).contains("3 rows");
    assertThat(copy.sync(2, "--max-changed", 2).exited(3).err()).contains("--max-changed 3");
    assertThat(copy.snapshot(2)).doesNotExist();
  }

  @ParameterizedTest
  @CsvSource({"INT, n", "VARCHAR(40), 'SHA1(n)'"})
  void aLargeTableIsComparedInTurnsThatLeaveNoRowOut(String key, String id) throws Exception {
    Copy copy = copy(key, id, 12_000, "--audit=25%").execute("UPDATE t SET n = -n");
    String loaded = checkedSince();
    long mended = 0;
    int day = 1;
    while (mended < 12_000) {
      assertThat(checkedSince()).isEqualTo(loaded);
      // Rows that come and go move the buckets' borders.
      copy.execute("INSERT INTO t (id, n, u) VALUES (-%1$d, 0, '2024-03-0%1$d')".formatted(++day));
      Ladle.Run night = copy.sync(day, "--json");
      assertThat(count(night, "compared")).isBetween(1L, 3600L);
      assertThat(day).isLessThanOrEqualTo(6);
      mended += count(night, "mended");
    }
    copy.assertEqual(day, CELLS);
  }

  private String checkedSince() {
    return Ladle.run("status", warehouse, "--json")
        .json()
        .getAsJsonArray("tables")
        .get(0)
        .getAsJsonObject()
        .get("checkedSince")
        .getAsString();
  }

  @Test
  void turnsGoThroughEveryShard() throws Exception {
    Copy copy =
        Copy.of(
                warehouse,
                "CREATE TABLE t_1 (id INT PRIMARY KEY, n INT, "
                    + Copy.OLD
                    + "); CREATE TABLE t_2 LIKE t_1; CREATE TABLE t_3 LIKE t_1;"
                    + Copy.insert("t_1 (id, n)", "n, n", 1500)
                    + Copy.insert("t_3 (id, n)", "n, n", 1500),
                "--check-column=u",
                "--shard-tables=t_\\d",
                "--audit=1000")
            .synced(1)
            .execute("UPDATE t_1 SET n = 0; UPDATE t_3 SET n = 0");
    assertThat(count(copy.sync(2, "--json"), "mended")).isBetween(1000L, 1499L);
    assertThat(copy.synced(3).synced(4).synced(5).rows(5, "SELECT count(*), sum(n) FROM t"))
        .containsExactly("3000|0");
  }

  @Test
  void runsOfOneDayShareItsTurn() throws Exception {
    TestDatabase db =
        TestDatabase.create()
            .execute(
                "CREATE TABLE t (id INT PRIMARY KEY, n INT, "
                    + Copy.OLD
                    + ", KEY (u)); INSERT INTO t (id) VALUES (1)");
    Function<String, Long> comparedAt =
        time ->
            count(
                Ladle.runAt(
                    Instant.parse(time),
                    "sync",
                    db.loginAt(Instant.parse(time)),
                    "--table=t",
                    "--check-column=u",
                    "--dt=today",
                    "--warehouse-dir",
                    warehouse,
                    "--json"),
                "compared");
    assertThat(
            Stream.of("01T23:50", "02T00:05", "02T00:10", "02T23:55", "03T00:05")
                .map(time -> comparedAt.apply("2024-03-" + time + ":00Z")))
        .containsExactly(1L, 1L, 0L, 0L, 1L);
  }

  @Test
  void itCanBeTurnedOffForGood() throws Exception {
    Copy copy =
        copy("INT", "n", 5).synced(2, "--audit", "off").execute("UPDATE t SET n = 0").synced(3);
    assertThat(Copy.counts(copy.found(3))).isEqualTo("different=5");
    copy.sync(4, "--audit", "0").misused("would compare nothing");
    copy.synced(4, "--unset", "audit").assertEqual(4, CELLS);
  }

  @ParameterizedTest
  @ValueSource(strings = {"u", "id"})
  void anAppendTableGetsItsOldPartitionsMended(String check) throws Exception {
    Copy copy =
        Copy.of(
                warehouse,
                "CREATE TABLE t (id INT PRIMARY KEY, n INT, u DATETIME, KEY (u)); INSERT INTO t"
                    + " VALUES (10, 1, '2023-11-01'), (20, 2, '2024-02-20'), (30, 3, '2024-02-27'),"
                    + " (40, 4, '2024-03-01')",
                "--mode=append",
                "--check-column=" + check)
            .synced(1);
    for (int day = 2; day < 6; day++) {
      copy.execute("INSERT INTO t VALUES (10%1$d, 0, '2024-03-0%1$d')".formatted(day)).synced(day);
    }
    copy.execute(
        "UPDATE t SET n = -2 WHERE id = 20; INSERT INTO t VALUES (5, 5, '2023-06-01'), (15, 5,"
            + " '2023-12-24'), (25, 5, '2024-02-22')");

    assertThat(count(copy.sync(6, "--json"), "mended")).isEqualTo(4);

    assertThat(Duck.query("SELECT id, n FROM '" + warehouse + "/ods_t/*/*.parquet' ORDER BY id"))
        .isEqualTo(copy.database().rows(CELLS + " ORDER BY id"));
    assertThat(count(copy.sync(7, "--json"), "mended")).isZero();
  }

  @Test
  void anAppendTableIsComparedInTurnsToo() throws Exception {
    Copy copy =
        Copy.of(
                warehouse,
                "CREATE TABLE t (id INT PRIMARY KEY, n INT, u DATETIME, KEY (u));"
                    + Copy.insert("t", "n, n, '2024-02-20' + INTERVAL n % 6 DAY", 60),
                "--mode=append",
                "--check-column=u",
                "--audit=20")
            .synced(1)
            .execute("UPDATE t SET n = 0");
    assertThat(
            IntStream.rangeClosed(2, 5).mapToObj(day -> count(copy.sync(day, "--json"), "mended")))
        .containsExactly(20L, 20L, 20L, 0L);
  }

  @Test
  void aKeylessRowThatMayHaveBeenUpdatedIsNotDoubledOnAGuess() throws Exception {
    Copy copy =
        Copy.of(
                warehouse,
                "CREATE TABLE t (n INT, u DATETIME, KEY (u)); INSERT INTO t VALUES (1,"
                    + " '2024-02-20')",
                "--mode=append",
                "--check-column=u")
            .synced(1)
            .execute("UPDATE t SET n = 2");
    assertThat(copy.sync(2).exited(3).err()).contains("verify --repair");
    copy.sync(3).exited(3);
    assertThat(Duck.query("SELECT n FROM '" + warehouse + "/ods_t/*/*.parquet'"))
        .containsExactly("1");
    copy.verify("--repair").succeeded();
    copy.synced(4);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          --check-column=u | DROP note; ALTER TABLE t RENAME COLUMN secret TO note
          --changes=whole  | DROP note; ALTER TABLE t RENAME COLUMN secret TO note
          --check-column=u | RENAME COLUMN secret TO note, RENAME COLUMN note TO secret; ALTER TABLE t MODIFY note VARCHAR(20) AFTER id, ALGORITHM = COPY
          """)
  void aHiddenColumnUnderAnotherNameIsNoBackfill(String feed, String alteration) throws Exception {
    Copy copy =
        Copy.of(
                warehouse,
                "CREATE TABLE t (id INT PRIMARY KEY, note VARCHAR(20), secret VARCHAR(20), "
                    + Copy.OLD
                    + ", KEY (u));"
                    + Copy.insert("t (id, note, secret)", "n, 'note', 'hunter2'", 20),
                feed,
                "--exclude-columns=secret")
            .synced(1);
    copy.execute("ALTER TABLE t " + alteration).sync(2).refused("copied in clear");
    assertThat(copy.snapshot(2)).doesNotExist();
  }
}
