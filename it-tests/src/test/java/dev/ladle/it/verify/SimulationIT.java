package dev.ladle.it.verify;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.it.Duck;
import dev.ladle.it.Ladle;
import dev.ladle.it.TestDatabase;
import dev.ladle.partition.Datasets;
import dev.ladle.partition.Manifest;
import dev.ladle.storage.LocalLocation;
import dev.ladle.storage.Location;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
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
 * Nights of random writes, late commits, schema changes, missed runs and killed ones. After each,
 * DuckDB must find every cell of MySQL in the snapshot.
 *
 * <p>{@code -Dladle.nights=200} gives the long form, and {@code -Dladle.seed} other nights.
 */
class SimulationIT {
  private static final int NIGHTS = Integer.getInteger("ladle.nights", 20);
  private static final long SEED = Long.getLong("ladle.seed", 1);
  private static final int DAY_SECONDS = 86_400;
  private static final int RUN_AFTER_SECONDS = 1800;

  private enum Event {
    QUIET,
    LATE_COMMIT,
    WRITES_BEFORE_THE_RUN,
    SCHEMA_CHANGE,
    MISSED,
    KILLED
  }

  private static final List<Event> TEN_NIGHTS =
      List.of(
          Event.QUIET,
          Event.QUIET,
          Event.QUIET,
          Event.QUIET,
          Event.LATE_COMMIT,
          Event.WRITES_BEFORE_THE_RUN,
          Event.SCHEMA_CHANGE,
          Event.SCHEMA_CHANGE,
          Event.MISSED,
          Event.KILLED);

  @TempDir Path warehouse;
  private TestDatabase database;
  private String deletes;

  @ParameterizedTest
  @CsvSource({"false, drop", "true, mark"})
  void theSnapshotEqualsMySqlInEveryCell(boolean textKey, String policy) throws Exception {
    database = TestDatabase.create();
    deletes = policy;
    Random random = new Random(SEED * 2 + (textKey ? 1 : 0));
    Killer killer = new Killer(warehouse.resolve("dwd_t/.ladle-table-lock"), random);
    // MySQL dates an open transaction by the real clock, so the simulated days lie ahead of that.
    LocalDate day = LocalDate.now(ZoneOffset.UTC).plusDays(2);
    int kills = 0;
    try (Application application = new Application(database, random, textKey)) {
      Ladle.run(sync(day)).succeeded();
      int writtenSeconds = 0;
      for (Event event : schedule(random)) {
        day = day.plusDays(1);
        Instant midnight = day.plusDays(1).atStartOfDay().toInstant(ZoneOffset.UTC);
        application.write(
            midnight.minusSeconds(DAY_SECONDS - writtenSeconds),
            DAY_SECONDS - writtenSeconds,
            random.nextInt(80));
        writtenSeconds = event == Event.WRITES_BEFORE_THE_RUN ? RUN_AFTER_SECONDS : 0;
        switch (event) {
          case LATE_COMMIT -> application.writeWithoutCommit(midnight.minusSeconds(1));
          case WRITES_BEFORE_THE_RUN -> application.write(midnight, RUN_AFTER_SECONDS, 20);
          case SCHEMA_CHANGE -> application.alter();
          case KILLED -> {
            kills += killer.kill(sync(day)) ? 1 : 0;
            assertEveryPartitionIsWhole();
          }
          case QUIET, MISSED -> {}
        }
        if (event == Event.MISSED || (event == Event.KILLED && random.nextBoolean())) {
          continue;
        }
        Ladle.run(sync(day), "--verify").succeeded();
        if (event != Event.WRITES_BEFORE_THE_RUN) {
          assertEqual(day, application.everyCell(), event);
        }
        application.commitLate();
      }
    }
    assertThat(kills).as("runs that were killed before their end").isPositive();
  }

  private static List<Event> schedule(Random random) {
    List<Event> events =
        new ArrayList<>(
            IntStream.range(1, NIGHTS)
                .mapToObj(night -> TEN_NIGHTS.get(night % TEN_NIGHTS.size()))
                .toList());
    Collections.shuffle(events, random);
    events.add(Event.QUIET);
    return events;
  }

  /** The run for a day, soon after its end by the database's clock, with no lookback to help it. */
  private List<Object> sync(LocalDate day) {
    long clock = day.plusDays(1).atStartOfDay().toEpochSecond(ZoneOffset.UTC) + RUN_AFTER_SECONDS;
    return List.of(
        "sync",
        database.loginAt(Instant.ofEpochSecond(clock)),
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

  private void assertEqual(LocalDate day, String everyCell, Event event) throws SQLException {
    Set<String> source = new HashSet<>(database.rows(everyCell));
    List<String> copy =
        Duck.rows(
            warehouse.resolve("dwd_t/dt=" + day),
            everyCell + (deletes.equals("mark") ? " WHERE deleted_dt IS NULL" : ""));
    String night = day + " (" + event + ", seed " + SEED + ")";
    assertThat(copy.stream().filter(row -> !source.remove(row)).toList())
        .as("only in the snapshot of " + night)
        .isEmpty();
    assertThat(source).as("only in MySQL on " + night).isEmpty();
  }

  private void assertEveryPartitionIsWhole() throws IOException {
    try (Stream<Path> paths = Files.walk(warehouse, 2)) {
      for (Path partition :
          paths.filter(path -> path.getFileName().toString().startsWith("dt=")).toList()) {
        Location location = new LocalLocation(partition);
        assertThat(partition.resolve("_SUCCESS")).exists();
        assertThat(Datasets.published(location, Manifest.read(location).orElseThrow()).files())
            .isNotEmpty();
      }
    }
  }
}
