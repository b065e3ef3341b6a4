package dev.ladle.it.binlog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.ladle.testkit.Killer;
import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.TestDatabase;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Statement;
import java.time.Duration;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Writers never stop, and their transactions span midnights and runs. The model is the table as a
 * SELECT saw it at each midnight.
 *
 * <p>{@code -Dladle.nights=200} gives the long form, and {@code -Dladle.seed} other nights.
 */
class BinlogSimulationIT {
  private static final int NIGHTS = Integer.getInteger("ladle.nights", 14);
  private static final long SEED = Long.getLong("ladle.seed", 1);
  private static final int WRITERS = 3;
  private static final int KEYS = 900;

  private enum Event {
    QUIET,
    MISSED,
    KILLED,
    ROTATED,
    ALTERED,
    ALTERED_AFTER_MIDNIGHT,
    TRUNCATED
  }

  /** Commits hold it for reading, so whoever holds it for writing sees the table stand still. */
  private final ReadWriteLock commits = new ReentrantReadWriteLock(true);

  private final AtomicBoolean running = new AtomicBoolean(true);
  private final AtomicLong written = new AtomicLong();
  @TempDir Path root;

  @ParameterizedTest
  @ValueSource(strings = {"OFF", "ON"})
  void everyDayIsTheTableAtItsMidnight(String gtidsAndCompression) throws Exception {
    Random random = new Random(SEED);
    ExecutorService threads = Executors.newFixedThreadPool(WRITERS);
    try (Shop shop =
        new Shop(
            "--gtid-mode=" + gtidsAndCompression,
            "--enforce-gtid-consistency",
            "--binlog-transaction-compression=" + gtidsAndCompression,
            "--max-binlog-size=200000")) {
      shop.root = root;
      shop.db =
          TestDatabase.on(shop.server)
              .execute(
                  "CREATE TABLE t (id INT PRIMARY KEY, name VARCHAR(20)); CREATE TABLE other LIKE"
                      + " t");
      List<Future<?>> writers =
          IntStream.range(0, WRITERS)
              .<Future<?>>mapToObj(number -> threads.submit(() -> write(shop.db, number)))
              .toList();
      List<Object> sync =
          List.of(
              "sync",
              shop.db.login(),
              "--table",
              "t",
              "--warehouse-dir",
              root,
              "--changes",
              "binlog",
              "--deletes",
              "drop",
              "--max-deleted",
              "100%",
              "--json");
      Killer killer = new Killer(root.resolve("dwd_t/.ladle-table-lock"), random);
      Map<LocalDate, List<String>> model = new TreeMap<>();
      List<Event> events =
          new ArrayList<>(
              IntStream.range(0, NIGHTS - 2)
                  .mapToObj(night -> Event.values()[(night + 1) % Event.values().length])
                  .toList());
      Collections.shuffle(events, random);
      events.add(0, Event.QUIET);
      events.add(Event.QUIET);
      // A day is exact unless both it and the time from its end to its run hold DDL, so DDL is
      // followed by a plain night.

      boolean owesReload = false;
      int columns = 0;
      int kills = 0;
      for (Event event : events) {
        awaitWrites(random);
        switch (event) {
          case ROTATED -> shop.db.execute("FLUSH BINARY LOGS");
          case ALTERED ->
              shop.db.execute(
                  "ALTER TABLE t ADD c" + ++columns + " INT DEFAULT " + columns + " FIRST");
          case TRUNCATED -> shop.db.execute("TRUNCATE t");
          default -> {}
        }
        awaitWrites(random);
        commits.writeLock().lock();
        try {
          List<String> rows = shop.source(Shop.CELLS);
          model.put(shop.midnight(), rows);
        } finally {
          commits.writeLock().unlock();
        }
        awaitWrites(random);
        boolean alters = event == Event.ALTERED_AFTER_MIDNIGHT && !owesReload;
        if (alters) {
          shop.db.execute(
              "ALTER TABLE t ADD c" + ++columns + " INT DEFAULT " + columns + " AFTER id");
        }
        if (event == Event.KILLED) {
          kills += killer.kill(sync) ? 1 : 0;
        }
        if (event != Event.MISSED || owesReload) {
          Ladle.Run run = Ladle.run(sync, "--verify");
          assertThat(Shop.periods(run)).as(run.err()).allMatch(Shop::isExact);
        }
        owesReload = alters;
      }
      running.set(false);
      for (Future<?> writer : writers) {
        writer.get();
      }
      for (Map.Entry<LocalDate, List<String>> day : model.entrySet()) {
        assertThat(shop.stored(day.getKey(), Shop.CELLS))
            .as("%s, seed %d", day.getKey(), SEED)
            .isEqualTo(day.getValue());
      }
      assertThat(kills).as("runs that were killed before their end").isPositive();
    } finally {
      running.set(false);
      threads.shutdown();
    }
  }

  private void awaitWrites(Random random) {
    long until = written.get() + random.nextInt(5, 40);
    await()
        .pollInterval(Duration.ofMillis(10))
        .atMost(Duration.ofMinutes(1))
        .until(() -> written.get() >= until);
  }

  /** Each writer has keys of its own, so that none waits for another. */
  private Void write(TestDatabase db, int number) throws Exception {
    Random random = new Random(SEED * WRITERS + number);
    IntSupplier key = () -> random.nextInt(KEYS / WRITERS) * WRITERS + number;
    try (Connection connection = db.connect();
        Statement statement = connection.createStatement()) {
      connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
      connection.setAutoCommit(false);
      while (running.get()) {
        for (int left = random.nextInt(1, 6); left > 0; left--) {
          statement.execute(
              switch (random.nextInt(6)) {
                case 0 -> "DELETE FROM t WHERE id = " + key.getAsInt();
                case 1 ->
                    "UPDATE IGNORE t SET id = " + key.getAsInt() + " WHERE id = " + key.getAsInt();
                default ->
                    "INSERT INTO %s (id, name) VALUES (%d, '勺%d') ON DUPLICATE KEY UPDATE name = VALUES(name)"
                        .formatted(
                            random.nextInt(4) == 0 ? "other" : "t",
                            key.getAsInt(),
                            random.nextInt());
              });
        }
        Thread.sleep(random.nextInt(20));
        commits.readLock().lock();
        try {
          statement.execute(random.nextInt(5) == 0 ? "ROLLBACK" : "COMMIT");
        } finally {
          commits.readLock().unlock();
        }
        written.incrementAndGet();
      }
    }
    return null;
  }
}
