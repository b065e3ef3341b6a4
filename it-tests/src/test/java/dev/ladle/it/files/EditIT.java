package dev.ladle.it.files;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import dev.ladle.testkit.Duck;
import dev.ladle.testkit.Ladle;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code update} and {@code delete}. */
class EditIT {
  @TempDir Path table;

  @BeforeEach
  void writeThreeDays(@TempDir Path scratch) throws IOException, SQLException {
    try (Tables duck = new Tables()) {
      for (int day = 1; day <= 3; day++) {
        Path rows =
            duck.write(
                "SELECT id, 'a' || id AS a, 'b' || id AS b FROM range(" + day + ") r(id)", scratch);
        Ladle.run("merge", "--new-data", rows, "--target-dir", day(day), "--merge-key", "id")
            .succeeded();
      }
    }
  }

  @Test
  void anErasureReachesEveryPartitionAndEveryLeftover() throws IOException, SQLException {
    String[] untouched = day(1).toFile().list();
    Files.move(day(2), table.resolve(".dt=2.ladle-old"));
    Files.writeString(Files.createDirectory(table.resolve(".ladle-load")).resolve("part"), "a1");

    JsonObject result =
        Ladle.run("delete", table, "--all-partitions", "--where", "id = 1", "--json")
            .succeeded()
            .json();

    assertThat(result.getAsJsonArray("partitions").asList())
        .extracting(each -> each.getAsJsonObject().get("deleted").getAsInt())
        .containsExactly(0, 1, 1);
    assertThat(table.toFile().list()).containsExactlyInAnyOrder("dt=1", "dt=2", "dt=3");
    assertThat(day(1).toFile().list()).containsExactlyInAnyOrder(untouched);
    assertThat(Duck.rows(day(2))).containsExactly("0|a0|b0");
    assertThat(Duck.rows(day(3))).containsExactly("0|a0|b0", "2|a2|b2");
  }

  @Test
  void aDryRunOnlyCounts() throws SQLException {
    assertThat(Ladle.run("delete", day(3), "--where", "id > 0", "--dry-run").succeeded().out())
        .startsWith("Would delete 2 of 3 rows");
    assertThat(Duck.rows(day(3))).hasSize(3);
  }

  @Test
  void valuesComeFromTheRowAsItWas() throws SQLException {
    Ladle.run("update", day(2), "--set", "a = b, b = a", "--where", "id = 1").succeeded();
    Ladle.run("update", day(2), "--set", "a = 'it''s'", "--set", "b = NULL", "--where", "id = 0")
        .succeeded();
    assertThat(Duck.rows(day(2))).containsExactly("0|it's|NULL", "1|b1|a1");
  }

  @Test
  void deletingEveryRowLeavesAPartitionThatCanBeRead() throws IOException, SQLException {
    Path receipt = Files.writeString(day(2).resolve(".ladle-job-1"), "run");
    Ladle.run("delete", day(2), "--where", "TRUE").succeeded();
    assertThat(receipt).hasContent("run");
    assertThat(Duck.rows(day(2), "SELECT count(a) FROM t")).containsExactly("0");
  }

  @Test
  void aMistakeChangesNoPartition(@TempDir Path elsewhere) throws IOException, SQLException {
    Ladle.run("update", day(3), "--set", "id = 5", "--where", "id = 1").refused("part of the key");
    Ladle.run("update", day(3), "--set", "a = concat(a, b)", "--where", "id = 1").misused("concat");
    Ladle.run("delete", day(3)).misused("--where");
    Ladle.run("delete", table, "--where", "TRUE").misused("add --all-partitions");
    Ladle.run("delete", day(3), "--all-partitions", "--where", "TRUE").misused("leave out");
    Path link = Files.createSymbolicLink(elsewhere.resolve("latest"), day(3));
    Ladle.run("delete", link, "--where", "TRUE").refused("symbolic link");
    Files.delete(link);
    Files.writeString(Files.createDirectory(day(4)).resolve("part-m-00000"), "1,a,b\n");
    Ladle.run("delete", table, "--all-partitions", "--where", "TRUE").refused("dt=4", "--schema");
    assertThat(Duck.rows(day(1))).hasSize(1);
    assertThat(Duck.rows(day(3))).hasSize(3);
  }

  private Path day(int number) {
    return table.resolve("dt=" + number);
  }

  @Test
  void notNullInOneWordMeansWhatItSays(@TempDir Path directory) throws Exception {
    Path rows;
    try (Tables duck = new Tables()) {
      rows = duck.write("FROM (VALUES (1, 'a'), (2, NULL)) v(id, name)", directory.resolve("rows"));
    }
    Path partition = directory.resolve("partition");
    Ladle.run("merge", "--new-data", rows, "--merge-key", "id", "--target-dir", partition)
        .succeeded();

    Ladle.run("delete", partition, "--where", "name NOTNULL").succeeded();

    assertThat(Duck.rows(partition)).containsExactly("2|NULL");
  }
}
