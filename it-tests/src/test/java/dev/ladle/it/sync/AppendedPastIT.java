package dev.ladle.it.sync;

import static dev.ladle.testkit.Nightly.EVE;
import static dev.ladle.testkit.Nightly.FIRST;
import static dev.ladle.testkit.Nightly.SECOND;
import static dev.ladle.testkit.Nightly.THIRD;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.common.storage.LocalLocation;
import dev.ladle.testkit.Duck;
import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.Nightly;
import dev.ladle.testkit.PyIceberg;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** An appended table holds every row of its source once. */
class AppendedPastIT {
  private static final String TABLE =
      "CREATE TABLE t (id INT PRIMARY KEY, name TEXT, u DATETIME, KEY (u)); SET sql_mode = '';"
          + " INSERT INTO t VALUES (1, 'stray', '1999-01-01'), (2, 'b', '2024-02-26'), (3, 'c',"
          + " '2024-02-29'), (4, 'none', NULL), (5, 'zero', 0), (6, 'ancient', '1901-01-01')";
  private static final String FINE_TABLE =
      "CREATE TABLE t (id INT %s, seen TIME(6), u DATETIME(6), KEY (u)); INSERT INTO t VALUES (1,"
          + " '10:00:00.2', '2024-02-28 10:00:00.2'), (2, '10:00:00.7', '2024-02-29 23:59:59.7')";
  private static final List<String> APPEND = List.of("--mode", "append");
  private static final List<String> BY_ID =
      List.of("--mode", "append", "--check-column", "id", "--dt");
  @TempDir Path root;

  private List<String> stored() throws SQLException {
    return Duck.query(
        "SELECT id, name, dt FROM read_parquet('"
            + root
            + "/ods_t/dt=*/*.parquet', hive_partitioning = true) ORDER BY dt, id");
  }

  private Ladle.Run run(String command, Nightly table, Object... options) {
    return Ladle.run(
        command,
        table.db().login(),
        "--table",
        "t",
        "--warehouse-dir",
        root,
        APPEND,
        List.of(options));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void theFirstRunCopiesThePastAndARowThatGetsAStampMoves(boolean keyed) throws Exception {
    Nightly table =
        Nightly.of(root, keyed ? TABLE : TABLE.replace(" PRIMARY KEY", "")).loaded(APPEND);
    assertThat(stored())
        .containsExactly(
            "4|none|1970-01-01",
            "5|zero|1970-01-01",
            "6|ancient|1970-01-01",
            "1|stray|1999-01-01",
            "2|b|2024-02-26",
            "3|c|2024-02-29");
    assertThat(table.list("ods_t")).hasSize(6);
    run("verify", table).succeeded();
    table.execute(
        "UPDATE t SET u = '2024-03-02 08:00' WHERE id = 4; DELETE FROM t WHERE id = 6; INSERT INTO"
            + " t VALUES (7, 'more', NULL)");
    table.sync(FIRST, APPEND).succeeded();
    table.sync(SECOND, APPEND, "--verify").succeeded();
    assertThat(stored())
        .containsExactly(
            "5|zero|1970-01-01",
            "6|ancient|1970-01-01",
            "7|more|1970-01-01",
            "1|stray|1999-01-01",
            "2|b|2024-02-26",
            "3|c|2024-02-29",
            "4|none|2024-03-02");
    assertThat(table.sync(SECOND, APPEND).succeeded().out()).contains("finished already");
  }

  @ParameterizedTest
  @ValueSource(strings = {"1990-01-01", "2010-01-01"})
  void verifyFindsARowThatNoPartitionCovers(String stamp) throws Exception {
    Nightly table =
        Nightly.of(root, TABLE)
            .loaded(APPEND)
            .execute("INSERT INTO t VALUES (9, 'backdated', '" + stamp + "')");
    assertThat(run("verify", table).exited(3).out()).contains("1 missing");
    run("rebuild", table, "--check-column", "u", "--from", stamp, "--to", stamp).succeeded();
    run("verify", table).succeeded();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aRebuildOrRetentionSaysWhereToStart(boolean rebuild) throws Exception {
    Nightly table = Nightly.of(root, TABLE);
    List<Object> options = List.of(APPEND, rebuild ? List.of() : List.of("--keep-increments", 2));
    if (rebuild) {
      run("rebuild", table, "--check-column", "u", "--from", "2024-02-28", "--to", EVE).succeeded();
    }
    table.sync(EVE, options).succeeded();
    table.sync(FIRST, options).succeeded();
    assertThat(stored()).map(row -> row.substring(0, 1)).containsExactly("4", "5", "6", "3");
    run("verify", table).succeeded();
  }

  @Test
  void whatRetentionRemovedReturnsOnlyThroughARebuild() throws Exception {
    Nightly table = Nightly.of(root, TABLE).loaded(APPEND);
    table.sync(FIRST, "--keep-increments", 2).succeeded();
    table.sync(SECOND, "--unset", "keep-increments").succeeded();
    table.sync(THIRD).succeeded();
    assertThat(values("id")).containsExactly("3", "4", "5", "6");

    run("rebuild", table, "--from", "1970-01-01", "--to", THIRD).succeeded();
    table.execute("INSERT INTO t VALUES (9, 'backdated', '1990-01-01')");
    table.sync("2024-03-04").succeeded();
    assertThat(values("id")).containsExactly("1", "2", "3", "4", "5", "6", "9");
  }

  @Test
  void retentionCopiesNothingFromBeforeAChosenStart() throws Exception {
    Nightly table = Nightly.of(root, TABLE);
    run("rebuild", table, "--check-column", "u", "--from", "2024-02-28", "--to", EVE).succeeded();
    table.sync(FIRST, "--keep-increments", 30).succeeded();
    table.sync(SECOND).succeeded();

    assertThat(values("id")).containsExactly("3", "4", "5", "6");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aWantedDayBeforeTheOldestPartitionIsStillCompared(boolean retention) throws Exception {
    Nightly table =
        Nightly.of(root, TABLE + "; DELETE FROM t WHERE id <> 3")
            .loaded(APPEND, retention ? List.of("--keep-increments", 30) : List.of());
    run("rebuild", table, "--from", EVE, "--to", EVE).succeeded();
    table.execute("INSERT INTO t VALUES (9, 'backdated', '2024-02-20')");

    assertThat(run("verify", table).exited(3).out()).contains("1 missing");
    table.sync(FIRST).succeeded();
    table.sync(SECOND).succeeded();
    assertThat(stored()).containsExactly("9|backdated|2024-02-20", "3|c|2024-02-29");
  }

  @Test
  void icebergHoldsThemToo() throws Exception {
    Nightly table =
        Nightly.of(root, TABLE)
            .loaded(APPEND, "--table-format", "iceberg")
            .execute("INSERT INTO t VALUES (7, 'more', NULL)");
    table.sync(FIRST, APPEND, "--verify").succeeded();
    assertThat(
            PyIceberg.rows(
                new LocalLocation(root.resolve("ods_t")), "", "SELECT id FROM t ORDER BY id"))
        .containsExactly("1", "2", "3", "4", "5", "6", "7");
  }

  @ParameterizedTest
  @ValueSource(strings = {"TRUNCATE t", "DELETE FROM t"})
  void idsThatAreUsedAgainAreNoticed(String emptying) throws Exception {
    String fill =
        "; INSERT INTO t WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i <"
            + " %d) SELECT i, '%s' FROM n";
    Nightly table =
        Nightly.of(
            root, "CREATE TABLE t (id INT PRIMARY KEY, name TEXT)" + fill.formatted(100, "old"));
    Ladle.run(table.command(), BY_ID, EVE).succeeded();
    table.execute("OPTIMIZE TABLE t");
    Ladle.run(table.command(), BY_ID, FIRST).succeeded();
    table.execute(emptying + fill.formatted(120, "new"));
    Ladle.run(table.command(), BY_ID, SECOND).refused("other rows", "--full");
    assertThat(run("verify", table).exited(3).out()).contains("ladle sync --full");
    Ladle.run(table.command(), BY_ID, SECOND, "--full").succeeded();
    Ladle.run(table.command(), BY_ID, THIRD).succeeded();
    assertThat(stored()).hasSize(220).filteredOn(row -> row.contains("old")).hasSize(100);
    run("verify", table).succeeded();
  }

  @Test
  void aRebuildFetchesAnIdThatCameLate() throws Exception {
    Nightly table =
        Nightly.of(
            root,
            "CREATE TABLE t (id INT PRIMARY KEY, name TEXT); INSERT INTO t VALUES (1, 'a'), (3,"
                + " 'c')");
    Ladle.run(table.command(), BY_ID, EVE).succeeded();
    Ladle.run(table.command(), BY_ID, THIRD).succeeded();
    run("verify", table.execute("INSERT INTO t VALUES (2, 'late')")).exited(3);
    run("rebuild", table, "--check-column", "id", "--from", EVE, "--to", THIRD).succeeded();
    assertThat(stored()).containsExactly("1|a|" + EVE, "2|late|" + EVE, "3|c|" + EVE);
  }

  private List<String> values(String columns) throws SQLException {
    return Duck.query(
        "SELECT "
            + columns
            + " FROM read_parquet('"
            + root
            + "/ods_t/dt=*/*.parquet', union_by_name = true) ORDER BY ALL");
  }

  @ParameterizedTest
  @CsvSource({
    "DATETIME, TRUNCATE t, '''2024-03-01 09:00''', '''2024-03-01 11:00'''",
    "DATETIME, DELETE FROM t, '''2024-03-01 09:00''', '''2024-03-01 11:00'''",
    "DATE, TRUNCATE t, '''2024-03-01''', '''2024-03-01'''",
    "DATETIME, TRUNCATE t, NULL, NULL"
  })
  void aKeyThatIsUsedAgainOverwritesNoRow(String type, String emptying, String before, String after)
      throws Exception {
    Nightly table =
        Nightly.of(
            root,
            "CREATE TABLE t (id INT PRIMARY KEY, name TEXT, u %s, KEY (u)); INSERT INTO t VALUES (1, 'old', %2$s), (2, 'old', %2$s)"
                .formatted(type, before));
    List<Object> today = List.of(table.commandAt("2024-03-01T12:00:00Z"), APPEND, "--dt", FIRST);
    Ladle.run(today).succeeded();
    table.execute(emptying);
    Ladle.run(today).succeeded();
    table.execute("INSERT INTO t VALUES (1, 'new', " + after + ")");
    Ladle.run(today).succeeded();
    Ladle.run(today).succeeded();

    assertThat(values("id, name")).containsExactly("1|new", "1|old", "2|old");
    run("verify", table).succeeded();
  }

  @Test
  void aChangedRowOfAnOpenDayIsCountedAsUpdated() throws Exception {
    Nightly table =
        Nightly.of(
            root,
            "CREATE TABLE t (id INT PRIMARY KEY, name TEXT, u DATETIME, KEY (u)); INSERT INTO t"
                + " VALUES (1, 'old', '2024-03-01 09:00')");
    List<Object> today = List.of(table.commandAt("2024-03-01T12:00:00Z"), APPEND, "--dt", FIRST);
    Ladle.run(today).succeeded();
    table.execute("UPDATE t SET name = 'new'");

    assertThat(Ladle.run(today).succeeded().out()).contains("0 inserted, 1 updated");
    assertThat(values("id, name")).containsExactly("1|new");
  }

  @ParameterizedTest
  @CsvSource({
    "'(1, ''a''), (2, ''x''), (3, ''c''), (4, ''d'')', name, 5",
    "'(1), (2), (3), (4)', '', 4"
  })
  void aTruncatedTableMustProveThatItsRowsAreTheSame(String rows, String column, int distinct)
      throws Exception {
    Nightly table =
        Nightly.of(
            root,
            column.isEmpty()
                ? "CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1), (2), (3)"
                : "CREATE TABLE t (id INT PRIMARY KEY, name TEXT); INSERT INTO t VALUES (1, 'a'),"
                    + " (2, 'b'), (3, 'c')");
    List<Object> today =
        List.of(
            "sync",
            table.db().loginAt(Instant.parse("2024-03-01T12:00:00Z")),
            "--table",
            "t",
            "--warehouse-dir",
            root,
            BY_ID,
            FIRST);
    Ladle.run(today).succeeded();
    table.execute("TRUNCATE t; INSERT INTO t VALUES " + rows);

    Ladle.run(today).refused("was truncated", "--full");
    Ladle.run(today, "--full").succeeded();
    assertThat(values("*")).hasSize(distinct).doesNotHaveDuplicates();
  }

  @Test
  void aTableThatIsFoundEmptyCountsAnew() throws Exception {
    Nightly table =
        Nightly.of(root, "CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1), (2)");
    Ladle.run(table.command(), BY_ID, EVE).succeeded();
    Ladle.run(table.execute("TRUNCATE t").command(), BY_ID, FIRST).succeeded();
    Ladle.run(table.execute("INSERT INTO t VALUES (1), (2), (3)").command(), BY_ID, SECOND)
        .succeeded();

    assertThat(values("id")).containsExactly("1", "1", "2", "2", "3");
  }

  @Test
  void unstampedRowsFollowAChangeOfColumns() throws Exception {
    Nightly table =
        Nightly.of(
                root,
                "CREATE TABLE t (id INT PRIMARY KEY, name TEXT, n INT, gone TEXT, u DATETIME, KEY"
                    + " (u)); INSERT INTO t VALUES (1, 'a', 7, 'kept', NULL), (2, 'b', 8, NULL,"
                    + " NULL)")
            .loaded(APPEND);
    table.execute(
        "ALTER TABLE t MODIFY n VARCHAR(9), DROP COLUMN gone; UPDATE t SET name = 'A' WHERE id = 1;"
            + " INSERT INTO t VALUES (3, 'c', 'x', NULL)");
    table.sync(FIRST).succeeded();

    assertThat(values("id, name, n, gone"))
        .containsExactly("1|A|7|kept", "2|b|8|NULL", "3|c|x|NULL");
  }

  @Test
  void unstampedRowsThatNoLongerFitAreGivenUpOnlyOnRequest() throws Exception {
    Nightly table =
        Nightly.of(root, TABLE)
            .loaded(APPEND)
            .execute(
                "DELETE FROM t WHERE id >= 5; UPDATE t SET name = id; ALTER TABLE t MODIFY name"
                    + " INT");

    table.sync(FIRST).refused("other types", "--dt 1970-01-01 --full");
    table.sync("1970-01-01", "--full").succeeded();
    table.sync(SECOND).succeeded();
    assertThat(Nightly.names(table.increment("1970-01-01"))).containsExactly("4|4");
    assertThat(Nightly.names(table.increment(EVE))).containsExactly("3|c");
  }

  @ParameterizedTest
  @CsvSource({
    "PRIMARY KEY, MODIFY u DATETIME, u, --audit=off",
    "PRIMARY KEY, CHANGE u made DATETIME, made, --rename-column=made=u",
    "PRIMARY KEY, CHANGE u made DATETIME, made, --full",
    "PRIMARY KEY, MODIFY seen TIME, u, --audit=off",
    "'', MODIFY seen TIME, u, --audit=off"
  })
  void roundingATimeStopsTheTable(String key, String alter, String check, String option)
      throws Exception {
    Nightly table =
        Nightly.of(root, FINE_TABLE.formatted(key))
            .loaded(APPEND)
            .execute("ALTER TABLE t " + alter);

    run("sync", table, "--check-column", check, "--dt", FIRST, option)
        .refused("has rounded the column", "--warehouse-dir");
    assertThat(values("id")).containsExactly("1", "2");
  }

  @ParameterizedTest
  @ValueSource(strings = {"PRIMARY KEY", ""})
  void aRoundedDecimalDoublesNoRow(String key) throws Exception {
    Nightly table =
        Nightly.of(
                root,
                "CREATE TABLE t (id INT %s, price DECIMAL(9, 4), u DATETIME, KEY (u)); INSERT INTO t VALUES (1, 1.2345, '2024-02-28'), (2, 2.3456, '2024-02-29')"
                    .formatted(key))
            .loaded(APPEND)
            .execute(
                "ALTER TABLE t MODIFY price DECIMAL(9, 2); INSERT INTO t VALUES (3, 3,"
                    + " '2024-02-29')");

    table.sync(FIRST).succeeded();
    assertThat(values("id")).containsExactly("1", "2", "3");
  }

  @Test
  void roundingOneShardsStampsStopsTheTableThoughAnotherWasAlwaysCoarse() throws Exception {
    Nightly table =
        Nightly.of(
            root,
            FINE_TABLE.formatted("PRIMARY KEY")
                + "; CREATE TABLE t1 LIKE t; CREATE TABLE t2 LIKE t; ALTER TABLE t2 MODIFY u"
                + " DATETIME");
    List<Object> sync =
        List.of(
            table.command(), APPEND, "--shard-tables", "t[0-9]?", "--check-column", "u", "--dt");
    Ladle.run(sync, EVE).succeeded();
    Ladle.run(sync, FIRST).succeeded();

    table.execute("ALTER TABLE t MODIFY u DATETIME");
    Ladle.run(sync, SECOND).refused("has rounded the column u");
  }

  @Test
  void verifyComparesPeriodsFromBeforeTheSourceRenamedTheKey() throws Exception {
    Nightly table = Nightly.of(root, TABLE).loaded(APPEND);
    table.execute("ALTER TABLE t RENAME COLUMN id TO eid").sync(FIRST, "--full").succeeded();

    run("verify", table).succeeded();
    table.execute("INSERT INTO t VALUES (9, 'backdated', '2024-02-26 13:00')");
    assertThat(run("verify", table).exited(3).out()).contains("1 missing");
  }

  @Test
  void theAuditReachesPeriodsFromBeforeTheCheckColumnGotAnotherStoredName() throws Exception {
    Nightly table = Nightly.of(root, TABLE).loaded(APPEND);
    table.sync(FIRST, "--rename-column", "u=made").succeeded();
    table.execute("INSERT INTO t VALUES (9, 'backdated', '2024-02-26 13:00')");

    table.sync(SECOND, "--rename-column", "u=made").succeeded();
    assertThat(Nightly.names(table.increment("2024-02-26"))).containsExactly("2|b", "9|backdated");
    run("verify", table).succeeded();
  }

  @Test
  void verifyComparesPeriodsFromBeforeTheSourceRenamedTheCheckColumn() throws Exception {
    Nightly table = Nightly.of(root, TABLE).loaded(APPEND);
    table.execute("ALTER TABLE t RENAME COLUMN u TO made");
    run("sync", table, "--check-column", "made", "--dt", FIRST, "--full").succeeded();

    run("verify", table).succeeded();
    table.execute("INSERT INTO t VALUES (9, 'backdated', '2024-02-26 13:00')");
    assertThat(run("verify", table).exited(3).out()).contains("1 missing");
  }

  @Test
  void verifyAcceptsAReusedKeyWhoseStampItCannotCompare() throws Exception {
    Nightly table = Nightly.of(root, TABLE).loaded(APPEND);
    table.execute("REPLACE INTO t VALUES (3, 'again', '2024-02-29 13:00')");
    table.sync(FIRST).succeeded();
    assertThat(Nightly.names(table.increment(EVE))).containsExactlyInAnyOrder("3|c", "3|again");

    table.execute("DELETE FROM t WHERE id > 3; ALTER TABLE t MODIFY u TIMESTAMP NULL");
    run("verify", table).succeeded();
  }

  @ParameterizedTest
  @ValueSource(strings = {"id", "u"})
  void aPurgeHidesNoRowOfAWriteThatWasOpenDuringTheRead(String check) throws Exception {
    String insert = "INSERT INTO t VALUES (%d, 'a', CURDATE() - INTERVAL %d MINUTE)";
    Nightly table =
        Nightly.of(
            root,
            "CREATE TABLE t (id INT PRIMARY KEY, name TEXT, u DATETIME, KEY (u));"
                + insert.formatted(1, 1200));
    List<String> options = List.of("--check-column", check, "--audit", "off");
    if (check.equals("u")) {
      run("sync", table, options).succeeded();
    }
    try (Connection slow = table.db().connect();
        Statement statement = slow.createStatement()) {
      slow.setAutoCommit(false);
      // The pause makes it longer than a usual transaction.
      statement.execute(insert.formatted(2, 450));
      statement.execute("DO SLEEP(2)");
      table.execute(insert.formatted(3, 10));
      if (check.equals("u")) {
        table.execute(insert.formatted(4, 0));
      }
      run("sync", table, options).succeeded();
      slow.commit();
    }
    table.execute("DELETE FROM t WHERE id IN (1, 4)");

    run("sync", table, options, "--dt", "today").succeeded();
    assertThat(values("id")).containsExactly("1", "2", "3");
  }

  @Test
  void aBackfillFrom1970MakesNoEmptyDecades() throws Exception {
    Nightly table = Nightly.of(root, TABLE);
    run("rebuild", table, "--check-column", "u", "--from", "1970-01-01", "--to", EVE).succeeded();

    assertThat(table.list("ods_t")).hasSize(6);
    run("verify", table.execute("INSERT INTO t VALUES (9, 'backdated', '1990-01-01')")).exited(3);
  }
}
