package dev.ladle.it.simulation;

import dev.ladle.tables.manifest.SyncMode;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;

/** Writes to the source table {@code t}, and remembers what it has committed. */
final class Application implements AutoCloseable {
  /**
   * The table at one moment. {@code added} has each column that was added, with the last version
   * that has its default.
   */
  record State(Map<Integer, Row> rows, Map<String, Integer> added) {}

  /** A write that has its stamp, and commits later. */
  private record Open(Row row, Instant since) {}

  static final int DEFAULT = -1;
  private static final int KEYS = 12;
  private final Scenario scenario;
  private final RandomGenerator random;
  private final MemorySource source;
  private final Consumer<String> story;
  private final Connection connection;
  private final NavigableMap<Integer, Row> rows = new TreeMap<>();
  private final NavigableMap<String, Integer> added = new TreeMap<>();
  private final Map<Integer, Row> written = new HashMap<>();
  private final Set<Integer> retired = new HashSet<>();
  private Open open;
  private int versions;
  private int lastId;

  Application(
      Scenario scenario, RandomGenerator random, MemorySource source, Consumer<String> story)
      throws SQLException {
    this.scenario = scenario;
    this.random = random;
    this.source = source;
    this.story = story;
    connection = source.database().connect();
    execute(
        "CREATE TABLE t (id INT PRIMARY KEY, v INT, card VARCHAR(20), secret VARCHAR(20), u"
            + " TIMESTAMP(0)); CREATE INDEX ON t (u)");
  }

  State state() {
    return new State(Map.copyOf(rows), Map.copyOf(added));
  }

  /** Returns null for a version that was never committed. */
  Row written(int version) {
    return written.get(version);
  }

  static String card(int version) {
    return "41110000" + (1000 + version);
  }

  private void execute(String sql) throws SQLException {
    story.accept("  " + source.now + " " + sql);
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  /** Lets time pass, with some writes on the way. */
  void liveUntil(Instant end) throws SQLException {
    long seconds = Duration.between(source.now, end).toSeconds();
    Instant start = source.now;
    for (long at :
        random
            .longs(seconds < 2 ? 0 : random.nextInt(6), 0, Math.max(1, seconds))
            .sorted()
            .toArray()) {
      source.now = start.plusSeconds(at);
      act();
    }
    source.now = end;
  }

  private void act() throws SQLException {
    int draw = random.nextInt(100);
    if (open != null && draw < 50) {
      commitOpen();
    } else if (draw < 62) {
      write(false);
    } else if (draw < 72) {
      write(open == null);
    } else if (draw < 93) {
      deleteOne();
    } else if (open == null) {
      alter(random.nextInt(4));
    }
  }

  void write(boolean late) throws SQLException {
    int id = scenario.mode() == SyncMode.APPEND ? ++lastId : 1 + random.nextInt(KEYS);
    if (retired.contains(id) || isLocked(id)) {
      return;
    }
    Row row =
        new Row(
            id,
            ++versions,
            random.nextInt(15) == 0 && !late ? null : source.now.minus(scenario.lag()));
    if (late) {
      open = new Open(row, source.now);
      source.openSince = source.now;
      story.accept("  " + source.now + " begins to write " + row);
    } else {
      commit(row);
    }
  }

  private boolean isLocked(int id) {
    return open != null && open.row.id() == id;
  }

  void commitOpen() throws SQLException {
    if (open != null) {
      commit(open.row);
      open = null;
      source.openSince = null;
    }
  }

  private void commit(Row row) throws SQLException {
    execute(
        "MERGE INTO t VALUES (%d, %d, '%s', 'secret', %s%s)"
            .formatted(
                row.id(),
                row.version(),
                card(row.version()),
                row.stamp() == null
                    ? "NULL"
                    : "'" + LocalDateTime.ofInstant(row.stamp(), ZoneOffset.UTC) + "'",
                (", " + row.version()).repeat(added.size())));
    rows.put(row.id(), row);
    written.put(row.version(), row);
  }

  private void deleteOne() throws SQLException {
    if (!rows.isEmpty()) {
      delete(List.copyOf(rows.keySet()).get(random.nextInt(rows.size())));
    }
  }

  private void delete(int id) throws SQLException {
    if (!isLocked(id)) {
      execute("DELETE FROM t WHERE id = " + id);
      rows.remove(id);
    }
  }

  /** Deletes a row, whose key is never used again. */
  void retire(int id) throws SQLException {
    commitOpen();
    delete(id);
    retired.add(id);
  }

  private void alter(int kind) throws SQLException {
    switch (kind) {
      case 0 -> {
        String name = "c" + (100 + ++versions);
        execute("ALTER TABLE t ADD " + name + " INT DEFAULT " + DEFAULT);
        added.put(name, versions);
      }
      case 1 -> {
        if (!added.isEmpty()) {
          execute("ALTER TABLE t DROP " + added.pollFirstEntry().getKey());
        }
      }
      case 2 -> execute("ALTER TABLE t ALTER v BIGINT");
      default -> {
        execute("TRUNCATE TABLE t");
        rows.clear();
        lastId = 0;
        source.generation++;
      }
    }
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }
}
