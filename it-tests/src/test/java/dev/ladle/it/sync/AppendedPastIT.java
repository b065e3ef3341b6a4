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
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An appended table holds every row of its source once. */
class AppendedPastIT {
  private static final String TABLE =
      "CREATE TABLE t (id INT PRIMARY KEY, name TEXT, u DATETIME, KEY (u)); SET sql_mode = '';"
          + " INSERT INTO t VALUES (1, 'stray', '1999-01-01'), (2, 'b', '2024-02-26'), (3, 'c',"
          + " '2024-02-29'), (4, 'none', NULL), (5, 'zero', 0), (6, 'ancient', '1901-01-01')";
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
}
