package dev.ladle.it.files;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import dev.ladle.testkit.Duck;
import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.Nightly;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Two partitions are compared, whoever wrote them. */
class DiffIT {
  @TempDir Path root;

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void theCountsAreThoseOfAModel(long seed) throws Exception {
    Random random = new Random(seed);
    List<Map<Integer, Integer>> sides = new ArrayList<>();
    for (String side : List.of("old", "new")) {
      Map<Integer, Integer> rows = new LinkedHashMap<>();
      random.ints(20_000, 0, 25_000).forEach(id -> rows.put(id, random.nextInt(3)));
      sides.add(rows);
      Path csv =
          Files.write(
              root.resolve(side + ".csv"),
              rows.entrySet().stream()
                  .map(row -> row.getKey() + "," + (row.getValue() == 0 ? "" : row.getValue()))
                  .toList());
      Duck.execute(
          "COPY (FROM read_csv('"
              + csv
              + "', columns = {id: 'INT', v: 'INT'}, header = false)) TO '"
              + Files.createDirectory(root.resolve(side))
              + "/a.parquet'");
    }
    Map<Integer, Integer> old = sides.get(0);
    Map<Integer, Integer> now = sides.get(1);
    long changed =
        now.keySet().stream()
            .filter(id -> old.containsKey(id) && !old.get(id).equals(now.get(id)))
            .count();
    long added = now.keySet().stream().filter(id -> !old.containsKey(id)).count();
    long removed = old.keySet().stream().filter(id -> !now.containsKey(id)).count();
    for (List<Object> output :
        List.of(List.<Object>of(), List.<Object>of("--output", root.resolve("diff.csv")))) {
      JsonObject found =
          Ladle.run(
                  "diff",
                  root.resolve("old"),
                  root.resolve("new"),
                  "--merge-key",
                  "id",
                  "--json",
                  output)
              .exited(3)
              .json();
      assertThat(Stream.of("added", "removed", "changed").map(name -> found.get(name).getAsLong()))
          .containsExactly(added, removed, changed);
      assertThat(found.getAsJsonObject("changedColumns").get("v").getAsLong()).isEqualTo(changed);
    }
    assertThat(Duck.query("SELECT count(DISTINCT id) FROM '" + root + "/diff.csv'"))
        .containsExactly(Long.toString(added + removed + changed));
  }

  @Test
  void twoNightsShowTheirOldAndNewValues() throws Exception {
    Nightly table =
        Nightly.ofThreeRows(root)
            .loaded()
            .execute("UPDATE t SET name = NULL, u = '2024-03-01' WHERE id = 2");
    table.sync(Nightly.FIRST).succeeded();
    assertThat(
            Ladle.run("diff", table.snapshot(Nightly.EVE), table.snapshot(Nightly.FIRST))
                .exited(3)
                .out())
        .contains("0 added, 0 removed, 1 changed", "id=2", "-> NULL");
    Ladle.run(
            "diff",
            table.snapshot(Nightly.EVE),
            table.snapshot(Nightly.FIRST),
            "--exclude-columns",
            "name,u")
        .succeeded();
    assertThat(
            Ladle.run(
                    "cat",
                    table.snapshot(Nightly.FIRST),
                    "--where",
                    "name IS NULL",
                    "--format",
                    "csv")
                .succeeded()
                .out()
                .lines()
                .skip(1))
        .singleElement()
        .asString()
        .startsWith("2,");
  }

  @ParameterizedTest
  @ValueSource(strings = {"--as-textfile", "--as-parquetfile", "--as-avrodatafile"})
  void sqoopsFilesEqualTheSnapshotOfTheSameRows(String format) throws Exception {
    Nightly table = Nightly.ofThreeRows(root).loaded();
    Path sqoop = root.resolve("sqoop");
    Ladle.run(
            "import",
            table.db().login(),
            "--table",
            "t",
            "--target-dir",
            sqoop,
            "--outdir",
            sqoop.getParent(),
            format)
        .succeeded();
    Files.delete(sqoop.resolve("_ladle.json"));
    assertThat(Ladle.run("diff", sqoop, table.snapshot(Nightly.EVE)).succeeded().out())
        .contains("no differences");
    table
        .execute("DELETE FROM t WHERE id = 3")
        .sync(Nightly.FIRST, "--deletes", "drop")
        .succeeded();
    assertThat(Ladle.run("diff", sqoop, table.snapshot(Nightly.FIRST)).exited(3).out())
        .contains("1 removed", "id=3");
  }
}
