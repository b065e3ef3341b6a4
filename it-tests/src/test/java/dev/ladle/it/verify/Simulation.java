package dev.ladle.it.verify;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.common.storage.Location;
import dev.ladle.testkit.Killer;
import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.TestDatabase;
import dev.ladle.testkit.servers.LocalPostgres;
import java.io.IOException;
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

/**
 * Nights of random writes and mishaps. After each, a reader that is not Ladle's must find every
 * cell of the source in the snapshot.
 *
 * <p>{@code -Dladle.nights=200} gives the long form, and {@code -Dladle.seed} other nights.
 */
abstract class Simulation {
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

  Location warehouse;

  private String deletes;
  private Random random;
  private Killer killer;
  private Application application;
  LocalDate day = LocalDate.of(2021, 1, 1);
  private int kills;

  /** Returns the options that choose the table format. */
  abstract List<String> format();

  /** Returns what a query finds in the day's snapshot. {@code expected} is what the source has. */
  abstract List<String> rows(String query, List<String> expected) throws Exception;

  abstract void removeSnapshot() throws IOException;

  abstract void leaveRubbish() throws IOException;

  abstract void assertWholeAfterAKill() throws Exception;

  /** Runs the day's regular command. */
  void night(List<Object> command) throws Exception {
    Ladle.run(command).succeeded();
  }

  Location table() {
    return warehouse.child("dwd_t");
  }

  void run(Location root, String product, boolean textKey, String policy) throws Exception {
    warehouse = root;
    deletes = policy;
    random = new Random(SEED * 2 + (textKey ? 1 : 0));
    killer = new Killer(table().child(".ladle-table-lock"), random);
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
        night(List.of(sync(), "--verify"));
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
        removeSnapshot();
      }
      case LEFTOVER_DIRECTORY -> leaveRubbish();
      case SECOND_RUN -> {
        Ladle.run(syncAt(midnight().minusSeconds(60)), "--dt", day).succeeded();
        application.write(midnight().minusSeconds(60), 60, 10);
      }
    }
  }

  private void kill(String... options) throws Exception {
    kills += killer.kill(List.of(sync(), List.of(options))) ? 1 : 0;
    assertWholeAfterAKill();
  }

  private Instant midnight() {
    return day.plusDays(1).atStartOfDay().toInstant(ZoneOffset.UTC);
  }

  private Instant runTime() {
    return midnight().plusSeconds(RUN_AFTER_SECONDS);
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
        deletes,
        format());
  }

  private void assertEqual(Event event) throws Exception {
    String everyCell = application.everyCell();
    Set<String> source = new HashSet<>(application.rows(everyCell));
    List<String> copy =
        rows(
            everyCell + (deletes.equals("mark") ? " WHERE deleted_dt IS NULL" : ""),
            List.copyOf(source));
    String night = day + " (" + event + ", seed " + SEED + ")";
    assertThat(copy.stream().filter(row -> !source.remove(row)).toList())
        .as("only in the snapshot of " + night)
        .isEmpty();
    assertThat(source).as("only in the source on " + night).isEmpty();
  }
}
