package dev.ladle.it.sync;

import static dev.ladle.testkit.Nightly.EVE;
import static dev.ladle.testkit.Nightly.FIRST;
import static dev.ladle.testkit.Nightly.SECOND;
import static dev.ladle.testkit.Nightly.THIRD;
import static dev.ladle.testkit.Nightly.completeUntil;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.Nightly;
import dev.ladle.testkit.servers.Programs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Either machine's clock may be wrong, for one run or for good. */
class ClockIT {
  @TempDir Path root;

  private static JsonObject status(Ladle.Run run) {
    return run.json().getAsJsonArray("tables").get(0).getAsJsonObject();
  }

  @Test
  void aDatabaseClockThatIsAheadClosesNoFutureDay() throws Exception {
    Instant now = Instant.now();
    LocalDate today = LocalDate.ofInstant(now, ZoneOffset.UTC);
    Nightly table = Nightly.ofThreeRows(root);
    table.sync(today.minusDays(3).toString()).succeeded();
    List<Object> ahead = table.commandAt(now.plus(Duration.ofDays(5)).toString());

    assertThat(Ladle.run(ahead).succeeded().err()).contains("Correct the wrong clock");
    Ladle.run(ahead, "--dt", today.plusDays(2)).refused("in the future");

    for (String day : table.list("dwd_t")) {
      assertThat(completeUntil(root.resolve("dwd_t").resolve(day)).toInstant())
          .isBeforeOrEqualTo(Instant.now());
    }
  }

  @ParameterizedTest
  @CsvSource({
    "2024-03-07T02:00:00Z, 2024-03-02T02:00:00Z",
    "2024-03-02T02:00:00Z, 2024-03-07T02:00:00Z"
  })
  void theNightsAfterAWrongClockLoseNothing(String database, Instant host) throws Exception {
    Nightly table = Nightly.ofThreeRows(root).loaded();

    Ladle.runAt(host, table.commandAt(database)).succeeded();
    assertThat(table.list("dwd_t")).containsExactly("dt=" + EVE, "dt=" + FIRST);

    table.execute("UPDATE t SET name = 'later', u = '2024-03-02 10:00' WHERE id = 1");
    Ladle.run(table.commandAt("2024-03-03T02:00:00Z")).succeeded();
    assertThat(table.names(SECOND)).startsWith("1|later");
  }

  @Test
  void aSnapshotFromTheDatabasesFutureStopsTheRunUntilItIsMovedAway() throws Exception {
    Nightly table = Nightly.ofThreeRows(root).loaded();
    table.sync(THIRD).succeeded();
    table.execute("UPDATE t SET name = 'real', u = '2024-03-01 10:00' WHERE id = 1");
    List<Object> corrected = table.commandAt("2024-03-02T02:00:00Z");

    Ladle.run(corrected)
        .refused("in the future", "move the partitions from 2024-03-02 on", "--full");

    for (String day : List.of(SECOND, THIRD)) {
      Programs.delete(table.snapshot(day));
      Programs.delete(table.increment(day));
    }
    Ladle.run(corrected, "--full").succeeded();
    assertThat(table.names(FIRST)).startsWith("1|real");
  }

  @Test
  void statusIsNotOkForASnapshotFromTheFuture() throws Exception {
    Nightly table = Nightly.ofThreeRows(root).loaded();
    Path manifest = table.snapshot(EVE).resolve("_ladle.json");
    Files.writeString(
        manifest,
        Files.readString(manifest).replaceFirst("(\"completeUntil\": *\")2024", "$12999"));

    Ladle.Run run = Ladle.run("status", root, "--json").refused("2999");

    assertThat(status(run).get("status").getAsString()).isEqualTo("future");
  }
}
