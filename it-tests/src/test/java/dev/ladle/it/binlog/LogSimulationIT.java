package dev.ladle.it.binlog;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.ladle.testkit.Duck;
import dev.ladle.testkit.JdbcDatabase;
import dev.ladle.testkit.Killer;
import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.TestDatabase;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Writers never stop, and their transactions span midnights and runs. Their deletes and key changes
 * cascade over two levels. The model is the table as a SELECT saw it at each midnight.
 *
 * <p>{@code -Dladle.nights=200} gives the long form, and {@code -Dladle.seed} other nights.
 */
class LogSimulationIT {
  private static final int NIGHTS = Integer.getInteger("ladle.nights", 14);
  private static final long SEED = Long.getLong("ladle.seed", 1);
  private static final int WRITERS = 3;
  private static final String TABLES =
      """
      CREATE TABLE users (id INT PRIMARY KEY);
      CREATE TABLE orders (id INT PRIMARY KEY, owner INT, FOREIGN KEY (owner) REFERENCES users (id) ON DELETE CASCADE ON UPDATE CASCADE);
      CREATE TABLE t (id INT PRIMARY KEY, name VARCHAR(20), parent INT, c0 INT, FOREIGN KEY (parent) REFERENCES orders (id) ON DELETE CASCADE ON UPDATE CASCADE)
      """;

  private enum Event {
    QUIET,
    MISSED,
    KILLED,
    CUT,
    ADDED,
    RENAMED,
    DROPPED,
    WIDENED,
    INDEXED,
    ADDED_AFTER_MIDNIGHT,
    PARENT_ALTERED
  }

  /** Commits hold it for reading, so whoever holds it for writing sees the table stand still. */
  private final ReadWriteLock commits = new ReentrantReadWriteLock(true);

  private final AtomicBoolean running = new AtomicBoolean(true);
  private final AtomicLong written = new AtomicLong();
  private final Random random = new Random(SEED);
  private final List<String> extra = new ArrayList<>(List.of("c0"));
  private int changes;
  private boolean postgres;
  private List<Event> kinds = List.of(Event.values());
  private JdbcDatabase db;

  @TempDir Path root;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "MySQL --gtid-mode=OFF",
        "MySQL --gtid-mode=ON --enforce-gtid-consistency --binlog-transaction-compression=ON",
        "MariaDB",
        "5.7"
      })
  void everyDayIsTheTableAtItsMidnight(String server) throws Exception {
    if (server.equals("5.7")) {
      // There, an ALTER of a table that cascades can reach is a gap.
      kinds = List.of(Event.QUIET, Event.MISSED, Event.KILLED, Event.CUT);
    }
    List<String> words = List.of((server + " --max-binlog-size=200000").split(" "));
    try (Shop shop = Shop.of(words.get(0), words.stream().skip(1).toArray(String[]::new))) {
      db = new JdbcDatabase(TestDatabase.on(shop.server).execute(TABLES).url(), "root", "");
      simulate("binlog", shop::midnight);
    }
  }

  @Test
  void everyDayIsTheTableAtItsMidnightInPostgres() throws Exception {
    try (WalShop shop = new WalShop()) {
      postgres = true;
      db = shop.create(root, TABLES).db;
      simulate("wal", shop::midnight);
    }
  }

  private void simulate(String log, Callable<LocalDate> midnight) throws Exception {
    List<Object> sync =
        List.of(
            "sync",
            db.login(),
            "--table",
            "t",
            "--warehouse-dir",
            root,
            "--changes",
            log,
            "--max-deleted",
            "100%",
            "--json");
    // A load can stand still only while no key changes, so the writers start after it.
    midnight.call();
    Ladle.run(sync).succeeded();
    ExecutorService threads = Executors.newFixedThreadPool(WRITERS + 1);
    try {
      List<Future<?>> writers =
          IntStream.range(0, WRITERS)
              .<Future<?>>mapToObj(number -> threads.submit(() -> write(number)))
              .toList();
      Killer killer = new Killer(root.resolve("dwd_t/.ladle-table-lock"), random);
      Map<LocalDate, Map.Entry<String, List<String>>> model = new TreeMap<>();
      List<Event> events =
          new ArrayList<>(
              IntStream.range(0, NIGHTS - 1)
                  .mapToObj(night -> kinds.get((night + 1) % kinds.size()))
                  .toList());
      Collections.shuffle(events, random);
      events.add(Event.QUIET);
      int kills = 0;
      for (Event event : events) {
        awaitWrites(writers);
        alter(event);
        awaitWrites(writers);
        commits.writeLock().lock();
        try {
          String cells =
              "SELECT id, name, parent"
                  + extra.stream().map(", "::concat).collect(joining())
                  + " FROM t ORDER BY id";
          List<String> rows = db.rows(cells);
          model.put(midnight.call(), Map.entry(cells, rows));
        } finally {
          commits.writeLock().unlock();
        }
        awaitWrites(writers);
        alter(event == Event.ADDED_AFTER_MIDNIGHT ? Event.ADDED : Event.QUIET);
        kills += event == Event.KILLED && killer.kill(sync) ? 1 : 0;
        Future<?> cutter = threads.submit(() -> event == Event.CUT ? cutConnections() : null);
        if (event != Event.MISSED) {
          Ladle.Run run = Ladle.run(sync, "--verify");
          assertThat(Shop.periods(run))
              .as("%s, seed %d: %s", event, SEED, run.err())
              .allMatch(Shop::isExact)
              .noneMatch(period -> period.get("fullRead").getAsBoolean());
        }
        cutter.get();
      }
      running.set(false);
      for (Map.Entry<LocalDate, Map.Entry<String, List<String>>> day : model.entrySet()) {
        assertThat(Duck.rows(root.resolve("dwd_t/dt=" + day.getKey()), day.getValue().getKey()))
            .as("%s, seed %d", day.getKey(), SEED)
            .isEqualTo(day.getValue().getValue());
      }
      assertThat(model.values()).anyMatch(day -> day.getValue().size() > 10);
      assertThat(kills).as("runs that were killed before their end").isPositive();
    } finally {
      running.set(false);
      threads.shutdown();
    }
  }

  private void alter(Event event) throws SQLException {
    String name = "c" + ++changes;
    String statement =
        switch (event == Event.RENAMED || event == Event.DROPPED
            ? (extra.isEmpty() ? Event.ADDED : event)
            : event) {
          case ADDED -> {
            extra.add(name);
            yield "t ADD " + name + " INT DEFAULT " + changes + (postgres ? "" : " FIRST");
          }
          case RENAMED ->
              postgres
                  ? "t RENAME " + extra.set(0, name) + " TO " + name
                  : "t CHANGE " + extra.set(0, name) + " " + name + " INT";
          case DROPPED -> "t DROP " + extra.remove(0);
          case WIDENED ->
              (postgres ? "t ALTER name TYPE" : "t MODIFY name")
                  + " VARCHAR("
                  + (20 + changes)
                  + ")";
          case INDEXED -> "t ADD CONSTRAINT " + name + " UNIQUE (id, name)";
          case PARENT_ALTERED -> "orders ADD " + name + " INT" + (postgres ? "" : " FIRST");
          default -> null;
        };
    if (statement != null) {
      // An ALTER can lose a deadlock to a writer, and one across kinds of locks ends by timeout.
      await()
          .atMost(Duration.ofMinutes(3))
          .ignoreExceptionsMatching(
              e -> e.getMessage().toLowerCase(Locale.ROOT).matches(".*(?s)(deadlock|lock wait).*"))
          .until(
              () ->
                  db.execute(
                          postgres ? "SELECT 1" : "SET innodb_lock_wait_timeout = 2",
                          "ALTER TABLE " + statement)
                      != null);
    }
  }

  /** Ends the first connection that it finds reading the log. */
  private Void cutConnections() throws SQLException {
    try (Connection connection = db.connect();
        Statement statement = connection.createStatement()) {
      for (int look = 0; look < 1000; look++) {
        List<String> readers =
            Duck.rows(
                connection,
                postgres
                    ? "SELECT active_pid FROM pg_replication_slots WHERE active"
                    : "SELECT id FROM information_schema.processlist WHERE command = 'Binlog"
                        + " Dump'");
        if (!readers.isEmpty()) {
          attempt(
              statement,
              postgres
                  ? "SELECT pg_terminate_backend(" + readers.get(0) + ")"
                  : "KILL " + readers.get(0));
          break;
        }
      }
    }
    return null;
  }

  private void awaitWrites(List<Future<?>> writers) throws Exception {
    long until = written.get() + random.nextInt(10, 40);
    await()
        .pollInterval(Duration.ofMillis(10))
        .atMost(Duration.ofMinutes(1))
        .until(() -> written.get() >= until || writers.stream().anyMatch(Future::isDone));
    for (Future<?> writer : writers) {
      if (writer.isDone()) {
        writer.get();
      }
    }
  }

  /**
   * Returns false if it broke a constraint or lost a deadlock, or its connection had ended already.
   */
  private static boolean attempt(Statement statement, String sql) throws SQLException {
    try {
      statement.execute(sql);
      return true;
    } catch (SQLException e) {
      if (!e.getSQLState().matches("(23|40).*") && !sql.startsWith("KILL")) {
        throw e;
      }
      return false;
    }
  }

  /** Each writer has keys of its own, so that none waits for another. */
  private Void write(int number) throws Exception {
    Random own = new Random(SEED * WRITERS + number);
    IntUnaryOperator key = most -> own.nextInt(most) * WRITERS + number;
    try (Connection connection = db.connect();
        Statement statement = connection.createStatement()) {
      connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
      connection.setAutoCommit(false);
      while (running.get()) {
        boolean whole = true;
        for (int left = own.nextInt(1, 5); left > 0 && whole; left--) {
          int kind = own.nextInt(40);
          int user = key.applyAsInt(8);
          int order = key.applyAsInt(20);
          int item = key.applyAsInt(200);
          whole =
              attempt(
                      statement,
                      kind == 0
                          ? "DELETE FROM users WHERE id = " + user
                          : kind == 1
                              ? "UPDATE users SET id = " + key.applyAsInt(8) + " WHERE id = " + user
                              : kind == 2
                                  ? "DELETE FROM orders WHERE id = " + order
                                  : kind < 5
                                      ? "UPDATE orders SET id = "
                                          + key.applyAsInt(20)
                                          + " WHERE id = "
                                          + order
                                      : kind == 5
                                          ? "UPDATE orders SET owner = "
                                              + user
                                              + " WHERE id = "
                                              + order
                                          : kind < 9
                                              ? "INSERT INTO users VALUES (" + user + ")"
                                              : kind < 16
                                                  ? "INSERT INTO orders (id, owner) SELECT "
                                                      + order
                                                      + ", id FROM users WHERE id = "
                                                      + user
                                                  : kind == 16
                                                      ? "DELETE FROM t WHERE id = " + item
                                                      : kind < 20
                                                          ? "UPDATE t SET id = "
                                                              + key.applyAsInt(200)
                                                              + " WHERE id = "
                                                              + item
                                                          : kind < 25
                                                              ? "UPDATE t SET name = '勺"
                                                                  + own.nextInt()
                                                                  + "' WHERE parent = "
                                                                  + order
                                                              : "INSERT INTO t (id, name, parent)"
                                                                  + " SELECT "
                                                                  + item
                                                                  + ", 'n', id FROM orders WHERE id"
                                                                  + " = "
                                                                  + order)
                  || !postgres;
        }
        Thread.sleep(own.nextInt(10));
        commits.readLock().lock();
        try {
          statement.execute(own.nextInt(8) == 0 ? "ROLLBACK" : "COMMIT");
        } finally {
          commits.readLock().unlock();
        }
        written.incrementAndGet();
      }
    }
    return null;
  }
}
