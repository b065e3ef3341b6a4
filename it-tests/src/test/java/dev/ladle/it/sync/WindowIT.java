package dev.ladle.it.sync;

import static dev.ladle.testkit.Nightly.EVE;
import static dev.ladle.testkit.Nightly.FIRST;
import static dev.ladle.testkit.Nightly.SECOND;
import static dev.ladle.testkit.Nightly.THIRD;
import static dev.ladle.testkit.Nightly.names;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.ladle.testkit.Duck;
import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.Nightly;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WindowIT {
  static final String STAMPED =
      "CREATE TABLE t (id INT PRIMARY KEY, name VARCHAR(20), u TIMESTAMP NOT NULL DEFAULT"
          + " CURRENT_TIMESTAMP ON UPDATE CURRENT_TIMESTAMP, KEY (u))";

  @TempDir Path root;

  /** A zone in which it is now that many seconds past midnight. */
  static ZoneOffset zoneAt(int secondOfDay) {
    int offset = Math.floorMod(secondOfDay - Instant.now().getEpochSecond(), 86_400);
    return ZoneOffset.ofTotalSeconds(offset > 43_200 ? offset - 86_400 : offset);
  }

  @Test
  void aTransactionOpenAcrossMidnightAndTheRunArrivesTheNextNight() throws Exception {
    Nightly table = Nightly.of(root, STAMPED);
    try (Connection a = table.db().connect();
        Statement late = a.createStatement()) {
      a.setAutoCommit(false);
      late.execute("INSERT INTO t (id, name) VALUES (1, 'late')");
      table.execute("INSERT INTO t (id, name) VALUES (2, 'prompt')");
      ZoneOffset zone = zoneAt(-2);
      LocalDate day = LocalDate.now(zone);
      await().until(() -> LocalDate.now(zone).isAfter(day));
      List<Object> options = List.of("--time-zone", zone, "--lookback", "0s");
      table.sync(day.toString(), options).succeeded();
      assertThat(table.names(day.toString())).containsExactly("2|prompt");
      a.commit();

      table.sync(day.plusDays(1).toString(), options).succeeded();
      assertThat(table.names(day.plusDays(1).toString())).containsExactly("1|late", "2|prompt");
    }
  }

  @Test
  void twoRowsOfOneSecondWithASyncBetweenThemBothArrive() throws Exception {
    Nightly table = Nightly.ofThreeRows(root).loaded();
    List<Object> sync =
        List.of(table.commandAt("2024-03-01T12:00:00Z"), "--dt", FIRST, "--lookback", "0s");
    table.execute("INSERT INTO t VALUES (4, 'd', '2024-03-01 12:00:00')");
    Ladle.run(sync).succeeded();
    table.execute("INSERT INTO t VALUES (5, 'e', '2024-03-01 12:00:00')");
    Ladle.run(sync).succeeded();
    assertThat(table.names(FIRST)).endsWith("4|d", "5|e");
  }

  @Test
  void theLastMicrosecondsBelongToTheirDay() throws Exception {
    Nightly table =
        Nightly.of(root, "CREATE TABLE t (id INT PRIMARY KEY, u DATETIME(6), KEY (u))").loaded();
    table
        .execute("INSERT INTO t VALUES (1, '2024-03-01 23:59:59.500001'), (2, '2024-03-02')")
        .sync(SECOND, "--lookback", "0s")
        .succeeded();
    assertThat(Duck.rows(table.increment(FIRST))).containsExactly("1|2024-03-01 23:59:59.500001");
    assertThat(Duck.rows(table.increment(SECOND))).containsExactly("2|2024-03-02 00:00:00");
  }

  @Test
  void unstampedRowsAreReadEveryNightAndFutureOnesCounted() throws Exception {
    Nightly table =
        Nightly.ofThreeRows(root)
            .execute(
                "SET sql_mode = ''; INSERT INTO t VALUES (4, 'null', NULL), (5, 'zero',"
                    + " '0000-00-00')")
            .loaded(Nightly.KEEP);
    table.execute(
        "SET sql_mode = ''; UPDATE t SET name = 'changed' WHERE id > 3; INSERT INTO t VALUES (6,"
            + " 'far', '2999-01-01')");
    assertThat(table.sync(FIRST).succeeded().err())
        .contains(
            "2 rows with NULL or zero in u",
            "second --check-column",
            "1 row stamped over a day in the future");
    assertThat(table.names(FIRST)).endsWith("4|changed", "5|changed", "6|far");
  }

  @Test
  void anyOfSeveralCheckColumnsCounts() throws Exception {
    List<String> both = List.of("--check-column", "made", "--check-unit", "millis", "--audit=off");
    Nightly table =
        Nightly.of(
            root,
            "CREATE TABLE t (id INT PRIMARY KEY, name VARCHAR(9), u DATE, made BIGINT, KEY (u))");
    assertThat(table.sync(EVE, both, Nightly.KEEP).succeeded().err())
        .containsOnlyOnce("CREATE INDEX")
        .contains("(`made`)");
    table
        .execute(
            "INSERT INTO t VALUES (1, 'updated', '2024-03-01', 1000), (2, 'made', NULL,"
                + " 1709290000000), (3, 'old', NULL, 1000)")
        .sync(FIRST, both)
        .succeeded();
    assertThat(names(table.increment(FIRST))).containsExactly("1|updated", "2|made");
  }

  @Test
  void secondsTakenForMillisecondsAreWarnedOf() throws Exception {
    Nightly table =
        Nightly.of(
            root,
            "CREATE TABLE t (id INT PRIMARY KEY, u BIGINT, KEY (u)); INSERT INTO t VALUES (1,"
                + " 1709000000)");
    assertThat(table.sync(EVE, "--check-unit", "millis").succeeded().err())
        .contains("stands for 1970-01-20", "--check-unit");
    assertThat(table.sync(EVE, "--check-unit", "seconds", "--full").succeeded().err()).isEmpty();
  }

  @Test
  void theLaterReadWinsThoughItsStampIsEarlier() throws Exception {
    Nightly table = Nightly.ofThreeRows(root).loaded();
    table
        .execute("UPDATE t SET name = 'A', u = '2024-03-01 23:59:58' WHERE id = 1")
        .sync(FIRST)
        .succeeded();
    table
        .execute("UPDATE t SET name = 'B', u = '2024-03-01 23:59:50' WHERE id = 1")
        .sync(SECOND)
        .succeeded();
    assertThat(table.names(SECOND)).startsWith("1|B");
  }

  @ParameterizedTest
  @ValueSource(strings = {"Asia/Tokyo", "America/New_York"})
  void daysAreCutInTheServersZoneNeverTheJvms(String jvmZone) throws Exception {
    Nightly table = Nightly.of(root, STAMPED);
    List<Object> sync =
        List.of(
            "sync",
            "--connect",
            table.db().url() + "?sessionVariables=time_zone='%2B09:00'",
            "--username",
            "root",
            "--table",
            "t",
            "--check-column",
            "u",
            "--warehouse-dir",
            root,
            "--lookback",
            "0s",
            "--dt");
    Ladle.run(sync, EVE, Nightly.KEEP, "--audit=off").succeeded();
    table.execute(
        "SET time_zone = '+09:00'; INSERT INTO t VALUES (1, 'before', '2024-02-29 23:59:59'), (2,"
            + " 'first', '2024-03-01'), (3, 'last', '2024-03-01 23:59:59'), (4, 'after',"
            + " '2024-03-02')");
    Ladle.start(Map.of("TZ", jvmZone), sync, FIRST).finish().succeeded();
    assertThat(Duck.rows(table.increment(FIRST)))
        .containsExactly("2|first|2024-02-29 15:00:00+00", "3|last|2024-03-01 14:59:59+00");
  }

  @ParameterizedTest
  @ValueSource(strings = {"DEFAULT CURRENT_TIMESTAMP", "DEFAULT (NOW())", "ON UPDATE NOW()"})
  void rowsThatMySqlStampsInAZoneBehindTheDaysArrive(String stamping) throws Exception {
    Nightly table =
        Nightly.of(
            root,
            "CREATE TABLE t (id INT PRIMARY KEY, name TEXT, u DATETIME " + stamping + ", KEY (u))");
    Ladle.run(table.commandAt("2024-03-01T18:00:00Z"), "--time-zone", "+08:00").succeeded();
    table.execute("INSERT INTO t VALUES (1, 'evening', '2024-03-01 20:00')");
    Ladle.run(table.commandAt("2024-03-02T18:00:00Z")).succeeded();
    assertThat(table.names(SECOND)).containsExactly("1|evening");
  }

  @Test
  void anAccountThatMayOnlySelectIsToldOnceWhatItLacks() throws Exception {
    Nightly table = Nightly.ofThreeRows(root).loaded();
    table.execute(
        "CREATE USER only_select@'%'; GRANT SELECT ON t TO only_select@'%'; INSERT INTO t VALUES"
            + " (4, 'd', '2024-03-02 10:00')");
    Ladle.Run run =
        Ladle.run(
                "sync",
                "--connect",
                table.db().url(),
                "--username",
                "only_select",
                "--table",
                "t",
                "--check-column",
                "u",
                "--warehouse-dir",
                root,
                "--dt",
                THIRD)
            .succeeded();
    assertThat(run.err())
        .containsOnlyOnce("GRANT PROCESS, REPLICATION CLIENT ON *.* TO 'only_select'@'%'");
    assertThat(table.names(THIRD)).hasSize(4);
  }

  @Test
  void aSmallNightExaminesFewRowsAndMakesOneFile() throws Exception {
    Nightly table =
        Nightly.ofThreeRows(root)
            .execute(
                "INSERT INTO t SELECT id + (SELECT MAX(id) FROM t), name, u FROM t;".repeat(14)
                    + "ANALYZE TABLE t")
            .loaded(Nightly.KEEP);
    table.execute("UPDATE t SET u = '2024-03-01 10:00' WHERE id % 491 = 0");
    long before = rowsExamined(table);
    table.sync(FIRST, "-m", "16", "--audit=off").succeeded();

    assertThat(rowsExamined(table) - before).isBetween(100L, 2000L);
    assertThat(names(table.increment(FIRST))).hasSize(100);
    assertThat(table.list("ods_t/dt=" + FIRST))
        .filteredOn(name -> name.startsWith("part-"))
        .hasSize(1);
  }

  private static long rowsExamined(Nightly table) throws SQLException {
    return table.db().rows("SHOW GLOBAL STATUS LIKE 'Handler_read%'").stream()
        .mapToLong(row -> Long.parseLong(row.replaceFirst(".*\\|", "")))
        .sum();
  }
}
