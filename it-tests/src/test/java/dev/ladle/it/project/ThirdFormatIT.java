package dev.ladle.it.project;

import static dev.ladle.testkit.Nightly.EVE;
import static dev.ladle.testkit.Nightly.FIRST;
import static dev.ladle.testkit.Nightly.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.it.lake.Lake;
import dev.ladle.testkit.Duck;
import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.Nightly;
import dev.ladle.testkit.TestDatabase;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What format version 3 stored must open, whole, for ever. Never rewrite its fixtures. */
class ThirdFormatIT {
  @TempDir Path root;
  private TestDatabase db;

  @BeforeEach
  void restoreFixturesAndChangeTheTable() throws Exception {
    db = StoredFormatsIT.restore(3, root);
  }

  @Test
  void storedSettingsAndIdsTakeANightARebuildAndADiff() throws Exception {
    Nightly table = new Nightly(db, root.resolve("parquet"));
    Ladle.run(table.command(), "--dt", SECOND, "--verify").succeeded();
    Ladle.run("rebuild", "--table", "t", "--warehouse-dir", table.root(), "--from", FIRST)
        .succeeded();

    assertThat(
            Duck.rows(
                table.snapshot(SECOND), "SELECT id, name, huge, deleted_dt FROM t ORDER BY id"))
        .containsExactly(
            "1|李|18446744073709551615|NULL",
            "2|B|NULL|NULL",
            "3|c|NULL|2024-03-01",
            "4|d|NULL|NULL");
    assertThat(Nightly.manifest(table.snapshot(SECOND)).get("columns").toString())
        .doesNotContain("raw");
    assertThat(
            Ladle.run("diff", table.snapshot(EVE), table.snapshot(SECOND), "--json")
                .exited(3)
                .json()
                .getAsJsonArray("onlyInOld"))
        .isEmpty();
  }

  @Test
  void anIcebergTableTakesANight() throws Exception {
    Lake lake = StoredFormatsIT.restoreIceberg(3, root, db);
    lake.run("sync", "--dt", SECOND, "--verify").succeeded();

    assertThat(lake.rows(0, Lake.EVERY_ROW)).containsExactly("1|李", "2|b", "3|c");
    assertThat(lake.rows(2, Lake.EVERY_ROW)).containsExactly("1|李", "2|B", "4|d");
  }
}
