package dev.ladle.it.warehouse;

import static dev.ladle.testkit.Nightly.EVE;
import static dev.ladle.testkit.Nightly.FIRST;
import static dev.ladle.testkit.Nightly.SECOND;
import static dev.ladle.testkit.Nightly.THIRD;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.Nightly;
import dev.ladle.testkit.servers.Programs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneOffset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StatusIT {
  @TempDir Path root;

  private static JsonObject only(Ladle.Run run) {
    return run.json().getAsJsonArray("tables").get(0).getAsJsonObject();
  }

  @Test
  void showsTheLatestNightAndTheGaps() throws Exception {
    Nightly table = Nightly.ofThreeRows(root).loaded();
    table
        .execute("UPDATE t SET name = 'x', u = '2024-03-03 10:00' WHERE id < 3")
        .sync(THIRD)
        .succeeded();
    Programs.delete(table.snapshot(FIRST));

    assertThat(Ladle.run("status", root).succeeded().out())
        .containsPattern("t +ok +2024-03-03 +3 +0 +2 +0 +[\\d.]+ +20\\S+Z +never +2024-03-01\n");
    JsonObject status = only(Ladle.run("status", "--warehouse-dir", root, "--json").succeeded());
    assertThat(status.get("completeUntil").getAsString()).isEqualTo("2024-03-04T00:00:00Z");
    assertThat(status.get("gaps").toString())
        .isEqualTo("[{\"from\":\"2024-03-01\",\"to\":\"2024-03-01\"}]");
    assertThat(
            only(Ladle.run("status", root.resolve("dwd_t"), "--keep-monthly", "--json"))
                .getAsJsonArray("gaps"))
        .isEmpty();
  }

  @Test
  void showsTheLastVerification() throws Exception {
    Nightly table = Nightly.ofThreeRows(root).loaded("--verify");
    table.sync(FIRST).succeeded();
    assertThat(Ladle.run("status", root).succeeded().out()).contains(EVE + " equal");
    table
        .execute("UPDATE t SET name = 'quiet'")
        .sync(SECOND, "--audit=off", "--verify", "--keep-snapshots", "1")
        .exited(3);
    assertThat(Ladle.run("status", root).exited(1).out()).contains(SECOND + " DIFFERS");
    assertThat(table.list("dwd_t")).hasSize(3);
  }

  @Test
  void maxAgeFailsForLateMissingAndDamagedTables() throws Exception {
    Nightly table = Nightly.ofThreeRows(root);
    Ladle.run("status", root).refused("no snapshots");
    Ladle.run("status", "--warehouse-dir", root, "--table", "t", "--max-age", "3d")
        .refused("t is missing");
    String day = LocalDate.now(ZoneOffset.UTC).minusDays(3).toString();
    table.sync(day).succeeded();
    Ladle.run("status", root, "--max-age", "4d").succeeded();
    assertThat(
            only(Ladle.run("status", root, "--max-age", "30h", "--json").exited(1))
                .get("status")
                .getAsString())
        .isEqualTo("late");

    Files.writeString(table.snapshot(day).resolve("_ladle.json"), "{");
    Ladle.run("status", root).refused("t is damaged", "_ladle.json");
  }

  @Test
  void aTableThatCannotBeReadHidesNoOther() throws Exception {
    Nightly.ofThreeRows(root).loaded();
    Files.createDirectories(root.resolve("dwd_other/dt=" + EVE + "/_ladle.json"));
    assertThat(Ladle.run("status", root).refused("other is damaged").out())
        .containsPattern("t +ok");
  }

  @Test
  void aDayWhoseDirectoryIsEmptyIsAGap() throws Exception {
    Nightly table = Nightly.ofThreeRows(root).loaded();
    table.sync(SECOND).succeeded();
    Programs.delete(table.snapshot(FIRST));
    Files.createDirectory(table.snapshot(FIRST));

    assertThat(only(Ladle.run("status", root, "--json")).get("gaps").toString()).contains(FIRST);
  }

  @Test
  void aVerificationOfRowsThatWereReplacedMeanwhileDoesNotCount() throws Exception {
    Nightly table = Nightly.ofThreeRows(root).loaded("--verify");
    Path note = table.snapshot(EVE).resolve("_verified.json");
    String equal = Files.readString(note);

    Ladle.run("update", table.snapshot(EVE), "--set", "name = 'x'", "--where", "id = 1")
        .succeeded();
    Files.writeString(note, equal);

    assertThat(Ladle.run("status", root).succeeded().out())
        .contains("never")
        .doesNotContain("equal");
  }
}
