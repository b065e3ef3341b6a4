package dev.ladle.it.sync;

import static dev.ladle.testkit.Nightly.EVE;
import static dev.ladle.testkit.Nightly.FIRST;
import static dev.ladle.testkit.Nightly.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.testkit.Duck;
import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.Nightly;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Changes after which the old rows cannot be merged with the new. */
class FreshStartIT {
  private static final String RETYPE = "ALTER TABLE t MODIFY name BLOB";
  private static final List<String> SHARDS = List.of("--shard-tables", "t_\\d+");

  @TempDir Path root;

  @Test
  void failHoldsUnderAStandingFull() throws Exception {
    List<String> line =
        List.of("--full", "--history", "--on-schema-change", "fail", "--keep-snapshots", "1");
    Nightly table = Nightly.ofThreeRows(root).execute("ALTER TABLE t ADD v INT").loaded(line);

    table
        .execute("ALTER TABLE t MODIFY v VARCHAR(20)")
        .sync(FIRST, line)
        .refused("column v changed", "--on-schema-change evolve");

    assertThat(table.list("dwd_t")).containsExactly("dt=" + EVE);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          --history                          | 2 past versions
          --deletes mark --max-deleted 100%  | 1 marked
          --deletes keep                     | 1 kept
          """)
  void rowsThatOnlyTheSnapshotHasNeedAFlagOfTheirOwn(String policy, String atStake)
      throws Exception {
    List<String> options = List.of(policy.split(" "));
    Nightly table = Nightly.ofThreeRows(root).loaded(options);
    table
        .execute(
            "DELETE FROM t WHERE id = 1; UPDATE t SET name = 'B', u = '2024-03-01 10:00' WHERE id ="
                + " 2")
        .sync(FIRST, options)
        .succeeded();

    table.execute(RETYPE).sync(SECOND, options, "--full").refused(atStake, "--allow-discard");
    assertThat(table.snapshot(SECOND)).doesNotExist();

    table.sync(SECOND, options, "--full", "--allow-discard").succeeded();
    assertThat(Duck.rows(table.snapshot(SECOND), "SELECT id FROM t ORDER BY id"))
        .containsExactly("2", "3");
  }

  @Test
  void retentionSparesTheLastSnapshotBeforeAFreshStart() throws Exception {
    Nightly table = Nightly.ofThreeRows(root).loaded();
    table.sync(FIRST).succeeded();

    table.execute(RETYPE).sync(SECOND, "--full", "--keep-snapshots", "1").succeeded();
    table.sync("2024-03-05", "--keep-snapshots", "1").succeeded();

    assertThat(table.list("dwd_t")).containsExactly("dt=" + FIRST, "dt=2024-03-05");
  }

  @Test
  void theRowsOfADroppedShardAreKeptUnlessDeletesAreDropped() throws Exception {
    Nightly table =
        Nightly.ofThreeRows(root)
            .execute(
                "RENAME TABLE t TO t_1; CREATE TABLE t_2 LIKE t_1; INSERT INTO t_2 SELECT * FROM"
                    + " t_1")
            .loaded(SHARDS, Nightly.KEEP)
            .execute("DROP TABLE t_1");
    table.sync(FIRST, SHARDS, "--full").succeeded();
    assertThat(table.names(FIRST)).hasSize(6);

    table.sync(FIRST, SHARDS, "--keep-dropped-shards", "--verify", "--force").succeeded();
    table.sync(SECOND, SHARDS, "--keep-dropped-shards").succeeded();
    assertThat(table.names(SECOND)).hasSize(6);
  }

  @Test
  void aRepairCountsRowsThatDeleteWhenRemovesAgainstItsLimit() throws Exception {
    Nightly table =
        Nightly.ofThreeRows(root)
            .loaded("--delete-when", "name = 'gone'")
            .execute("UPDATE t SET name = 'gone'");

    Ladle.run(
            "verify",
            table.db().login(),
            "--table",
            "t",
            "--warehouse-dir",
            root,
            "--repair",
            "--max-deleted",
            "1")
        .refused("--max-deleted 3");

    assertThat(table.names(EVE)).hasSize(3);
  }
}
