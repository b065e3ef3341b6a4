package dev.ladle.it.verify;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.common.storage.LocalLocation;
import dev.ladle.common.storage.Location;
import dev.ladle.common.table.directory.Datasets;
import dev.ladle.testkit.Duck;
import dev.ladle.testkit.Killer;
import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.TestDatabase;
import dev.ladle.testkit.servers.LocalPostgres;
import dev.ladle.testkit.servers.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Nights of random writes and mishaps. After each, DuckDB must find every cell of the source in the
 * snapshot.
 *
 * <p>{@code -Dladle.nights=200} gives the long form, and {@code -Dladle.seed} other nights.
 */
class SimulationIT {
  private static final int NIGHTS = Integer.getInteger("ladle.nights", 22);
  private static final long SEED = Long.getLong("ladle.seed", 1);
  private static final int DAY_SECONDS = 86_400;
  private static final int RUN_AFTER_SECONDS = 1800;
  private static final Duration CLOCK_ERROR = Duration.ofDays(5);

  private enum Event {
    QUIET,
    /** Its transaction begins after its stamp, as it does when the write has waited for a lock. */
    LATE_COMMIT,
    WRITES_BEFORE_THE_RUN,
    SCHEMA_CHANGE,
    MISSED,
    KILLED,
    DATABASE_CLOCK_AHEAD,
    HOST_CLOCK_AHEAD,
    CLOCK_BEHIND,
    KILLED_FULL_LOAD,
    TABLE_REPLACED,
    TABLE_REPLACED_DURING_A_LOAD,
    COLUMN_REPLACED,
    ROWS_AWAY,
    SNAPSHOT_REMOVED,
    LEFTOVER_DIRECTORY,
    SECOND_RUN
  }

  @TempDir Path warehouse;

  private String deletes;
  private Random random;
  private Killer killer;
  private Application application;
  private LocalDate day = LocalDate.of(2021, 1, 1);
  private int kills;

  @ParameterizedTest
  @CsvSource({
    "MySQL, false, drop",
    "MySQL, true, mark",
    "PostgreSQL, false, drop",
    "PostgreSQL, true, mark"
  })
  void theSnapshotEqualsTheSourceInEveryCell(String product, boolean textKey, String policy)
      throws Exception {
    deletes = policy;
    random = new Random(SEED * 2 + (textKey ? 1 : 0));
    killer = new Killer(warehouse.resolve("dwd_t/.ladle-table-lock"), random);
    try (Application opened =
        product.equals("MySQL")
            ? new MySqlApplication(TestDatabase.create(), random, textKey)
            : new PostgresApplication(LocalPostgres.withSettableClock(), random, textKey)) {
      application = opened;
      Ladle.run(sync()).succeeded();
      Event before = Event.QUIET;
      for (Event event : schedule()) {
        day = day.plusDays(1);
        int written = before == Event.WRITES_BEFORE_THE_RUN ? RUN_AFTER_SECONDS : 0;
        application.write(
            midnight().minusSeconds(DAY_SECONDS - written),
            DAY_SECONDS - written,
            random.nextInt(80));
        if (before == Event.ROWS_AWAY) {
          application.bringRowsBack();
        }
        before = event;
        happen(event);
        if (event == Event.MISSED || (event == Event.KILLED && random.nextBoolean())) {
          continue;
        }
        Ladle.run(sync(), "--verify").succeeded();
        if (event != Event.WRITES_BEFORE_THE_RUN) {
          assertEqual(event);
        }
        application.commitLate();
      }
    }
    assertThat(kills).as("runs that were killed before their end").isPositive();
  }

  /** Every event in turn, with more kills and schema changes than the rest, and then shuffled. */
  private List<Event> schedule() {
    List<Event> round = new ArrayList<>(List.of(Event.values()));
    round.addAll(
        List.of(Event.KILLED, Event.SCHEMA_CHANGE, Event.SCHEMA_CHANGE, Event.LATE_COMMIT));
    List<Event> events =
        new ArrayList<>(
            IntStream.range(0, NIGHTS - 1)
                .mapToObj(night -> round.get(night % round.size()))
                .toList());
    Collections.shuffle(events, random);
    events.add(Event.QUIET);
    return events;
  }

  /** What comes between the day's writes and its regular run. */
  private void happen(Event event) throws Exception {
    switch (event) {
      case QUIET, MISSED -> {}
      case LATE_COMMIT ->
          application.writeWithoutCommit(midnight().minusSeconds(1 + random.nextInt(2) * 600L));
      case WRITES_BEFORE_THE_RUN -> application.write(midnight(), RUN_AFTER_SECONDS, 20);
      case SCHEMA_CHANGE -> application.alter();
      case KILLED -> kill();
      case DATABASE_CLOCK_AHEAD ->
          Ladle.runAt(runTime(), syncAt(runTime().plus(CLOCK_ERROR))).succeeded();
      case HOST_CLOCK_AHEAD -> Ladle.runAt(runTime().plus(CLOCK_ERROR), sync()).succeeded();
      case CLOCK_BEHIND ->
          Ladle.run(syncAt(runTime().minus(CLOCK_ERROR.multipliedBy(100))))
              .refused("in the future");
      case KILLED_FULL_LOAD -> {
        kill("--full");
        Ladle.run(sync()).succeeded();
        application.correctWithoutStamp();
        Ladle.run(sync(), "--full").succeeded();
      }
      case TABLE_REPLACED -> application.replaceTable();
      case TABLE_REPLACED_DURING_A_LOAD -> {
        kill("--full");
        application.replaceTable();
        Ladle.run(sync(), "--full").succeeded();
      }
      case COLUMN_REPLACED -> application.replaceColumn();
      case ROWS_AWAY -> application.takeRowsAway();
      case SNAPSHOT_REMOVED -> {
        Ladle.run(sync()).succeeded();
        Programs.delete(snapshot());
      }
      case LEFTOVER_DIRECTORY -> Files.createDirectories(snapshot().resolve("_temporary"));
      case SECOND_RUN -> {
        Ladle.run(syncAt(midnight().minusSeconds(60)), "--dt", day).succeeded();
        application.write(midnight().minusSeconds(60), 60, 10);
      }
    }
  }

  private void kill(String... options) throws IOException, InterruptedException {
    kills += killer.kill(List.of(sync(), List.of(options))) ? 1 : 0;
    assertEveryPartitionIsWhole();
  }

  private Instant midnight() {
    return day.plusDays(1).atStartOfDay().toInstant(ZoneOffset.UTC);
  }

  private Instant runTime() {
    return midnight().plusSeconds(RUN_AFTER_SECONDS);
  }

  private Path snapshot() {
    return warehouse.resolve("dwd_t/dt=" + day);
  }

  /** The day's run, soon after its end by the database's clock. */
  private List<Object> sync() throws IOException {
    return syncAt(runTime());
  }

  /** It has no lookback to help it. */
  private List<Object> syncAt(Instant clock) throws IOException {
    return List.of(
        "sync",
        application.loginAt(clock),
        "--table",
        "t",
        "--check-column",
        "u",
        "--warehouse-dir",
        warehouse,
        "--lookback",
        "0s",
        "--deletes",
        deletes);
  }

  private void assertEqual(Event event) throws SQLException {
    String everyCell = application.everyCell();
    Set<String> source = new HashSet<>(application.rows(everyCell));
    List<String> copy =
        Duck.rows(
            snapshot(), everyCell + (deletes.equals("mark") ? " WHERE deleted_dt IS NULL" : ""));
    String night = day + " (" + event + ", seed " + SEED + ")";
    assertThat(copy.stream().filter(row -> !source.remove(row)).toList())
        .as("only in the snapshot of " + night)
        .isEmpty();
    assertThat(source).as("only in the source on " + night).isEmpty();
  }

  private void assertEveryPartitionIsWhole() throws IOException {
    try (Stream<Path> paths = Files.walk(warehouse, 2)) {
      for (Path partition :
          paths.filter(path -> path.getFileName().toString().startsWith("dt=")).toList()) {
        Location location = new LocalLocation(partition);
        assertThat(partition.resolve("_SUCCESS")).exists();
        assertThat(Datasets.partitionAt(location).orElseThrow().data().files()).isNotEmpty();
      }
    }
  }
}
