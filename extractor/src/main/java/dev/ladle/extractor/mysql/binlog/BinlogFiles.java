package dev.ladle.extractor.mysql.binlog;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.model.LogPosition;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Tasks;
import dev.ladle.extractor.jdbc.connection.JdbcPool;
import dev.ladle.extractor.mysql.binlog.events.Commit;
import dev.ladle.extractor.mysql.binlog.events.EventReader;
import dev.ladle.extractor.mysql.binlog.events.EventType;
import dev.ladle.extractor.mysql.binlog.events.GtidSet;
import dev.ladle.extractor.schema.Sql;
import java.io.IOException;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;

/** Finds places in the files that a server's binary log has now. */
final class BinlogFiles {
  /** When a file was created, and when the first transaction in or after it committed. */
  private record Head(long created, long firstCommit) {}

  private final JdbcPool database;
  private final BinlogServer server;
  private final Map<String, Long> sizes = new LinkedHashMap<>();
  private final List<String> names;

  BinlogFiles(JdbcPool database, BinlogServer server) {
    this.database = database;
    this.server = server;
    database
        .list(Sql.of("SHOW BINARY LOGS"), row -> Map.entry(row.getString(1), row.getLong(2)))
        .forEach(
            file -> {
              sizes.put(file.getKey(), file.getValue());
              if (server.hasRefused(file.getKey())) {
                sizes.clear();
              }
            });
    if (sizes.isEmpty()) {
      throw new LadleException(
          "MySQL will not send the newest file of its binary log. Run FLUSH BINARY LOGS there, and"
              + " run again.");
    }
    names = List.copyOf(sizes.keySet());
  }

  private void read(String file, EventReader.Listener listener) throws IOException {
    EventReader reader = new EventReader(new LogPosition.Place(file, EventReader.FIRST_EVENT));
    database.retrying(
        session -> {
          reader.read(session, listener);
          return true;
        });
  }

  private Head head(String file) throws IOException {
    long[] times = {-1, Long.MAX_VALUE};
    read(
        file,
        event -> {
          if (times[0] < 0) {
            times[0] = event.seconds();
          }
          if (EventType.beginsTransaction(event.type())) {
            long second = Commit.of(event, server.id()).second();
            times[1] = server.hasCommitTimes() ? second : Math.max(second, times[0]);
          }
          return times[1] == Long.MAX_VALUE;
        });
    return new Head(times[0], times[1]);
  }

  /** True if the server holds transactions that no file of its log ever had. */
  boolean lackDump() {
    GtidSet purged = server.purged();
    return !GtidSet.parse(previousGtids(names.get(names.size() - 1))).containsAll(purged);
  }

  /** A file's own list leaves out what came with a dump. */
  private String gtidsBefore(String file) {
    return GtidSet.parse(server.purged() + "," + previousGtids(file)).toString();
  }

  private String previousGtids(String file) {
    return database
        .list(
            Sql.of("SHOW BINLOG EVENTS IN '" + file.replace("'", "''") + "' LIMIT 1, 1"),
            row -> row.getString("Info"))
        .get(0);
  }

  private LogPosition startOf(String file, long created, Instant at) {
    return new LogPosition(
        server.uuid(),
        new LogPosition.Place(file, EventReader.FIRST_EVENT),
        created,
        server.hasGtids() ? gtidsBefore(file) : null,
        null,
        at);
  }

  /** Returns how many files pass a test that holds for the older ones. */
  private int count(Tasks.Work<String, Boolean> test) throws IOException {
    int low = 0;
    int high = names.size();
    // The newest file is tried first, since it is most often the one.

    for (int middle = high - 1; low < high; middle = (low + high) / 2) {
      if (test.run(names.get(middle))) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  /**
   * Returns the start of the newest file that has all transactions from this moment on, or else of
   * the oldest file.
   */
  LogPosition before(Instant moment) throws IOException {
    int older = count(file -> head(file).firstCommit < moment.getEpochSecond());
    String file = names.get(Math.max(0, older - 1));
    long created = head(file).created;
    return startOf(
        file,
        created,
        older > 0 || created < moment.getEpochSecond()
            ? moment
            : Instant.ofEpochSecond(created + 1));
  }

  /** Returns the position in this server's log, or empty if what follows it has been purged. */
  Optional<LogPosition> find(LogPosition stored) throws IOException {
    String gtids = stored.gtids();
    if (gtids != null && server.hasGtids()) {
      boolean hasAll =
          GtidSet.parse(
                  database.one(Sql.of("SELECT @@GLOBAL.gtid_executed"), row -> row.getString(1)))
              .containsAll(GtidSet.parse(gtids));
      if (!stored.server().equals(server.uuid())) {
        if (!hasAll) {
          throw new LadleException(
              "MySQL at %s is another server than the snapshot came from, and lacks transactions"
                  + " that the snapshot holds. Check --connect, or let the replica catch up. If"
                  + " they are lost for good, run once with --full.",
              database.login());
        }
        return after(GtidSet.parse(gtids), stored);
      }
      if (!GtidSet.parse(gtids).containsAll(server.purged())) {
        return Optional.empty();
      }
    }
    if (!stored.server().equals(server.uuid())) {
      throw new LadleException(
          "The snapshot stands at %s in the binary log of the server %s, and MySQL at %s is %s."
              + " Without GTIDs a position means nothing in another log. Check --connect, or run"
              + " once with --full.",
          stored.place(), stored.server(), database.login(), server.uuid());
    }
    String file = stored.place().file();
    if (sizes.getOrDefault(file, -1L) < stored.place().offset()
        || head(file).created != stored.fileCreated()) {
      return Optional.empty();
    }
    LogPosition.Place prepared = stored.prepared();
    return Optional.of(
        new LogPosition(
            stored.server(),
            stored.place(),
            stored.fileCreated(),
            gtids == null && server.hasGtids() ? gtidsUpTo(stored.place()) : gtids,
            prepared != null && sizes.containsKey(prepared.file()) ? prepared : null,
            stored.at()));
  }

  /** Works out the set for a position that was taken before GTIDs were turned on. */
  private String gtidsUpTo(LogPosition.Place place) throws IOException {
    GtidSet set = GtidSet.parse(gtidsBefore(place.file()));
    read(
        place.file(),
        event -> {
          boolean before =
              event.place().file().equals(place.file()) && event.place().offset() < place.offset();
          if (before && EventType.beginsTransaction(event.type())) {
            Commit commit = Commit.of(event, server.id());
            if (commit.source() != null) {
              set.add(commit.source(), commit.number(), commit.number());
            }
          }
          return before;
        });
    return set.toString();
  }

  /** Returns the place of the first transaction that is not in the set. */
  private Optional<LogPosition> after(GtidSet held, LogPosition stored) throws IOException {
    int older = count(file -> held.containsAll(GtidSet.parse(gtidsBefore(file))));
    if (older == 0) {
      return Optional.empty();
    }
    AtomicReference<LogPosition.Place> found =
        new AtomicReference<>(new LogPosition.Place(names.get(older - 1), EventReader.FIRST_EVENT));
    read(
        names.get(older - 1),
        event -> {
          found.set(
              event.type() == EventType.FORMAT || EventType.beginsTransaction(event.type())
                  ? event.place()
                  : found.get());
          Commit commit =
              EventType.beginsTransaction(event.type()) ? Commit.of(event, server.id()) : null;
          return commit == null
              || commit.source() == null
              || held.contains(commit.source(), commit.number(), commit.number());
        });
    LogPosition.Place place = requireNonNull(found.get());
    return Optional.of(
        new LogPosition(
            server.uuid(), place, head(place.file()).created, stored.gtids(), null, stored.at()));
  }
}
