package dev.ladle.it.sync;

import static dev.ladle.testkit.Nightly.EVE;
import static dev.ladle.testkit.Nightly.FIRST;
import static dev.ladle.testkit.Nightly.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.common.storage.LocalLocation;
import dev.ladle.it.lake.Lake;
import dev.ladle.testkit.Duck;
import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.Nightly;
import dev.ladle.testkit.PyIceberg;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Every writer reads a state and commits a transaction, so each works in every mode and table
 * format.
 */
class OnePathIT {
  private static final String CHANGES =
      "UPDATE t SET name = 'B', u = '2024-03-01 10:00' WHERE id = 2; DELETE FROM t WHERE id = 3";
  @TempDir Path root;

  private Ladle.Run onCopy(String command, Object... options) {
    return Ladle.run(command, "--table", "t", "--warehouse-dir", root, List.of(options));
  }

  private Ladle.Run verify(Nightly table, Object... options) {
    return onCopy("verify", table.db().login(), List.of(options));
  }

  private List<String> rows(String format, String table, String day) throws Exception {
    return format.equals("iceberg")
        ? PyIceberg.rows(new LocalLocation(root.resolve(table)), day, Lake.EVERY_ROW)
        : Nightly.names(root.resolve(table + "/dt=" + day));
  }

  @ParameterizedTest
  @ValueSource(strings = {"hive", "iceberg"})
  void anEditChangesOnePeriodOrAllAndTheNextNightBuildsOnIt(String format) throws Exception {
    Nightly table = Nightly.ofThreeRows(root).loaded("--table-format", format).execute(CHANGES);
    table.sync(FIRST).succeeded();

    onCopy("update", "--dt", EVE, "--set", "name='x'", "--where", "id = 2").succeeded();
    assertThat(rows(format, "dwd_t", EVE)).containsExactly("1|a", "2|x", "3|c");
    assertThat(rows(format, "dwd_t", FIRST)).containsExactly("1|a", "2|B");

    onCopy("delete", "--all-partitions", "--where", "id = 1").succeeded();
    table.execute("DELETE FROM t WHERE id = 1").sync(SECOND, "--verify").succeeded();
    assertThat(rows(format, "dwd_t", EVE)).containsExactly("2|x", "3|c");
    assertThat(rows(format, "dwd_t", SECOND)).containsExactly("2|B");
  }

  @Test
  void anEditOfAnOldTagLeavesTheCurrentRows() throws Exception {
    Nightly.ofThreeRows(root)
        .loaded("--table-format", "iceberg")
        .execute(CHANGES)
        .sync(FIRST)
        .succeeded();

    Ladle.run("delete", root.resolve("dwd_t@" + EVE), "--where", "id < 3").succeeded();
    assertThat(rows("iceberg", "dwd_t", EVE)).containsExactly("3|c");
    assertThat(rows("iceberg", "dwd_t", "")).containsExactly("1|a", "2|B");
  }

  @ParameterizedTest
  @ValueSource(strings = {"hive", "iceberg"})
  void aRenamedColumnIsOneColumnOnEveryDay(String format) throws Exception {
    Nightly table = Nightly.ofThreeRows(root).loaded("--table-format", format).execute(CHANGES);
    table.sync(FIRST, "--rename-column", "name=title").succeeded();
    String day = format.equals("iceberg") ? "dwd_t@" : "dwd_t/dt=";

    assertThat(
            Ladle.run("diff", root.resolve(day + EVE), root.resolve(day + FIRST)).exited(3).out())
        .contains("1 removed", "1 changed");
    onCopy("delete", "--all-partitions", "--where", "title = 'a'").succeeded();
    assertThat(
            onCopy("cat", "--dt", EVE, "--format", "csv")
                .succeeded()
                .out()
                .lines()
                .skip(1)
                .map(line -> line.substring(0, 3)))
        .containsExactly("2,b", "3,c");
  }

  @ParameterizedTest
  @CsvSource({
    "merge, hive, true",
    "merge, iceberg, true",
    "append, hive, true",
    "append, iceberg, false",
    "replace, hive, false",
    "replace, iceberg, true"
  })
  void repairCorrectsEveryMode(String mode, String format, boolean keyed) throws Exception {
    Nightly table =
        Nightly.ofThreeRows(root).execute(keyed ? "DO 0" : "ALTER TABLE t DROP PRIMARY KEY");
    Ladle.run(
            table.command(),
            "--mode",
            mode,
            "--table-format",
            format,
            "--dt",
            EVE,
            mode.equals("replace") ? List.of() : List.of("--check-column", "u"))
        .succeeded();
    table.execute("INSERT INTO t VALUES (4, 'backdated', '2024-02-02 10:00')");

    verify(table).exited(3);
    assertThat(verify(table, "--repair").succeeded().out()).contains("repaired");
    verify(table).succeeded();
    assertThat(
            rows(
                format,
                mode.equals("append") ? "ods_t" : "dwd_t",
                !mode.equals("append") ? EVE : format.equals("hive") ? "2024-02-02" : ""))
        .contains("2|b", "4|backdated");
  }

  @ParameterizedTest
  @CsvSource({"drop, false", "mark, false", "drop, true", "mark, true"})
  void anIncrementListsItsDeletedKeys(String policy, boolean full) throws Exception {
    Nightly table = Nightly.ofThreeRows(root).loaded("--deletes", policy).execute(CHANGES);
    table.sync(FIRST, full ? List.of("--full") : List.of()).succeeded();

    assertThat(onCopy("cat", "--deleted", "--format", "csv").succeeded().out().lines())
        .containsExactly("id", "3");
    assertThat(
            Duck.query(
                "FROM read_parquet('"
                    + table.increment(FIRST)
                    + "/_removed-*', hive_partitioning = false)"))
        .containsExactly("3");
  }

  @ParameterizedTest
  @ValueSource(strings = {"--deletes=drop", "--deletes=mark", "--history"})
  void severalRunsOfADayRebuildAsOne(String option) throws Exception {
    Nightly table = Nightly.ofThreeRows(root).loaded(option).execute(CHANGES);
    table.sync(FIRST).succeeded();
    table
        .execute(
            "INSERT INTO t VALUES (3, 'back', '2024-03-01 23:59:59'); DELETE FROM t WHERE id = 1")
        .sync(FIRST, "--force")
        .succeeded();
    List<String> made = Duck.rows(table.snapshot(FIRST));

    onCopy("rebuild", "--from", FIRST).succeeded();
    assertThat(Duck.rows(table.snapshot(FIRST)))
        .isEqualTo(made)
        .anyMatch(row -> row.contains("back"));
  }

  @Test
  void aDryRunShowsEachChangeWithItsCostAndWhatWouldBeRemoved() throws Exception {
    Nightly table =
        Nightly.ofThreeRows(root)
            .loaded("--keep-snapshots=1")
            .execute("ALTER TABLE t ADD tier INT");
    List<String> files = table.files();

    assertThat(table.sync(FIRST, "--dry-run").succeeded().out())
        .contains(
            "column tier was added",
            "reads the key and that column",
            "--keep-snapshots 1",
            table.snapshot(EVE).toString());
    assertThat(table.files()).isEqualTo(files);
  }
}
