package dev.ladle.it.sync;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.testkit.Duck;
import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.Nightly;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Hourly periods, and periods that have not ended. */
class HoursIT {
  @TempDir Path root;

  private static Ladle.Run at(Nightly table, String clock, Object... more) {
    return Ladle.runAt(Instant.parse(clock), table.commandAt(clock), List.of(more));
  }

  @Test
  void missedHoursAreCaughtUpAndOldOnesExpire() throws Exception {
    Nightly table = Nightly.ofThreeRows(root);
    at(table, "2024-03-01T23:10:00Z", "--period", "hour").succeeded();
    table.execute(
        "UPDATE t SET name = 'B', u = '2024-03-01 23:30' WHERE id = 2; INSERT INTO t VALUES (4,"
            + " 'd', '2024-03-02 01:00')");
    at(table, "2024-03-02T02:10:00Z", "--period", "hour", "--verify").succeeded();
    assertThat(Nightly.names(table.snapshot("2024-03-01/hr=22")))
        .containsExactly("1|a", "2|b", "3|c");
    assertThat(Nightly.names(table.snapshot("2024-03-02/hr=00")))
        .containsExactly("1|a", "2|B", "3|c");
    assertThat(Nightly.names(table.snapshot("2024-03-02/hr=01")))
        .containsExactly("1|a", "2|B", "3|c", "4|d");
    assertThat(Ladle.run("status", root).succeeded().out()).contains("2024-03-02T01");
    assertThat(Ladle.run("ddl", "--table", "t", "--warehouse-dir", root).succeeded().out())
        .contains("`hr`");
    at(table, "2024-03-02T03:10:00Z", "--period", "hour", "--keep-snapshots", 2).succeeded();
    assertThat(table.files())
        .filteredOn(file -> file.matches("dwd_t/.*_SUCCESS"))
        .containsExactly(
            "dwd_t/dt=2024-03-02/hr=01/_SUCCESS", "dwd_t/dt=2024-03-02/hr=02/_SUCCESS");
    assertThat(table.snapshot("2024-03-01")).doesNotExist();
    at(table, "2024-03-04T03:10:00Z", "--period", "day").refused("--period");
  }

  @ParameterizedTest
  @CsvSource({
    "2024-03-31, TIMESTAMP",
    "2024-10-27, TIMESTAMP",
    "2024-03-31, DATETIME",
    "2024-10-27, DATETIME"
  })
  void theDaysOnWhichClocksChangeLoseAndDoubleNothing(LocalDate day, String type) throws Exception {
    Instant start = day.minusDays(1).atTime(22, 0).toInstant(ZoneOffset.UTC);
    Nightly log = Nightly.of(root, "CREATE TABLE t (id INT, u " + type + " NULL, KEY (u))");
    int rows = 0;
    for (int hour = 0; hour < 6; hour++) {
      for (int minute = 0; minute < 60; minute += 20) {
        Instant moment = start.plusSeconds(3600L * hour + 60L * minute);
        log.execute(
            "INSERT INTO t VALUES ("
                + ++rows
                + ", '"
                + LocalDateTime.ofInstant(
                    moment, ZoneId.of(type.equals("TIMESTAMP") ? "UTC" : "Europe/Berlin"))
                + "')");
      }
      at(
              log,
              start.plusSeconds(3600L * hour + 3600).toString(),
              "--mode",
              "append",
              "--period",
              "hour",
              "--time-zone",
              "Europe/Berlin",
              "--lookback",
              "0s")
          .succeeded();
    }
    assertThat(
            Duck.query(
                "SELECT count(*), count(DISTINCT id) FROM '" + root + "/ods_t/*/*/*.parquet'"))
        .containsExactly(rows + "|" + rows);
  }

  @Test
  void anOpenDayLooksFinishedOnlyIfTheUserAsks() throws Exception {
    Nightly table = Nightly.ofThreeRows(root);
    at(table, "2024-03-01T12:00:00Z", "--dt", "yesterday").succeeded();
    assertThat(table.snapshot(Nightly.EVE).resolve("_SUCCESS")).exists();
    at(table, "2024-03-01T12:00:00Z", "--dt", "today", "--success-marker", "always").succeeded();
    assertThat(table.snapshot(Nightly.FIRST).resolve("_SUCCESS")).exists();
    at(table, "2024-03-01T13:00:00Z", "--dt", "today", "--success-marker", "closed").succeeded();
    assertThat(table.snapshot(Nightly.FIRST).resolve("_SUCCESS")).doesNotExist();
    assertThat(table.increment(Nightly.FIRST).resolve("_SUCCESS")).doesNotExist();
    assertThat(table.names(Nightly.FIRST)).hasSize(3);
    table.execute("INSERT INTO t VALUES (4, 'd', '2024-03-01 20:00')");
    at(table, "2024-03-02T01:00:00Z", "--success-marker", "closed").succeeded();
    assertThat(table.snapshot(Nightly.FIRST).resolve("_SUCCESS")).exists();
    assertThat(table.names(Nightly.FIRST)).hasSize(4);
  }
}
