package dev.ladle.extractor.postgres.wal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.ladle.common.model.LogPosition;
import dev.ladle.common.rows.Days;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Tasks;
import dev.ladle.extractor.jdbc.connection.JdbcException;
import dev.ladle.extractor.jdbc.connection.JdbcSession;
import dev.ladle.extractor.log.ChangeLog;
import dev.ladle.extractor.log.LogCache;
import dev.ladle.extractor.log.Spool;
import dev.ladle.extractor.schema.Relation;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.replication.LogSequenceNumber;
import org.postgresql.replication.PGReplicationStream;

/**
 * One read of a slot, which all its tables share. It confirms nothing. It counts transactions and
 * changes in steps, and leaves the numbers between them to DDL, which the log does not show.
 */
final class WalPass {
  static final int STEP = 4;

  private static final String COMMITS = "commits";
  private static final String MARKER = "ladle";
  private static final String NO_SUCH_OBJECT = "42704";
  private static final long SECONDS_TO_2000 = 946_684_800;
  private static final long USUAL_DISORDER_SECONDS = 2;
  private static final long CLOCK_STEP_SECONDS = 60;
  private static final Duration LONGEST_WAIT_FOR_THE_SLOT = Duration.ofMinutes(30);

  /**
   * A table whose rows are wanted. {@code root} is the number of its topmost parent, or its own.
   */
  private record Logged(String root, int layout) {}

  private final Slot slot;
  private final Spool spool;
  private final BiPredicate<String, String> wanted;
  private final List<Layout> layouts = new CopyOnWriteArrayList<>();
  private final Map<Integer, Optional<String>> roots = new HashMap<>();
  private final Map<Integer, Logged> tables = new HashMap<>();
  private long first = -1;
  private long resumeAt;
  private long order;
  private long commit;
  private long second;
  private int changes;

  /** How many changes of the present transaction were kept before the connection was lost. */
  private int done;

  private boolean marked;
  private boolean failed;
  private ChangeLog.@Nullable Cut end;

  WalPass(Slot slot, LogCache cache) {
    this.slot = slot;
    spool = cache.newSpool(false);
    wanted = cache.expected();
  }

  static String rowsOf(String table) {
    return "rows " + table;
  }

  static String truncatesOf(String table) {
    return "truncates " + table;
  }

  /** The user may have named the table with its schema. */
  static boolean isWanted(BiPredicate<String, String> wanted, String database, String name) {
    return wanted.test(database, name)
        || wanted.test(database.substring(database.indexOf('.') + 1), name);
  }

  synchronized boolean serves(Relation table) {
    return !failed && isWanted(wanted, table.database(), table.name());
  }

  Slot slot() {
    return slot;
  }

  Spool spool() {
    return spool;
  }

  Layout layout(int number) {
    return layouts.get(number);
  }

  /**
   * Makes the first reading, and returns false if the slot needs a publication that was dropped.
   */
  boolean begin() throws IOException {
    try {
      advance();
      return true;
    } catch (JdbcException e) {
      if (e.state().equals(NO_SUCH_OBJECT)) {
        return false;
      }
      throw e;
    }
  }

  /**
   * Commits a message, and reads up to that. So it has every transaction that a query could see,
   * and knows the server's time.
   */
  synchronized void advance() throws IOException {
    if (failed) {
      throw new LadleException(
          "The read of PostgreSQL's log has failed for another table. Run again.");
    }
    failed = true;
    String marker = UUID.randomUUID().toString();
    slot.server()
        .commit(
            "SET LOCAL synchronous_commit = local; SELECT pg_logical_emit_message(true, '"
                + MARKER
                + "', '"
                + marker
                + "')");
    Instant deadline = Instant.now().plus(LONGEST_WAIT_FOR_THE_SLOT);
    while (failed) {
      try {
        slot.server()
            .database
            .retryingApart(
                Map.of(
                    "replication",
                    "database",
                    "preferQueryMode",
                    "simple",
                    "assumeMinServerVersion",
                    "10"),
                session -> read(session, marker));
        failed = false;
      } catch (JdbcException e) {
        if (!e.state().equals(Slot.IN_USE) || Instant.now().isAfter(deadline)) {
          throw e;
        }
        Tasks.sleep(Duration.ofMillis(200));
      }
    }
    order += STEP;
    end = cutAt(order, resumeAt, Instant.ofEpochSecond(second), null);
  }

  private boolean read(JdbcSession session, String marker) throws IOException {

    session.execute(slot.server().settings);
    return session.use(
        connection -> {
          // By default the driver would confirm what it has passed over.
          PGReplicationStream stream =
              connection
                  .unwrap(PGConnection.class)
                  .getReplicationAPI()
                  .replicationStream()
                  .logical()
                  .withSlotName(slot.name())
                  .withStartPosition(LogSequenceNumber.valueOf(resumeAt))
                  .withAutomaticFlush(false)
                  // The driver's timer would end the stream while the server is silent on a large
                  // transaction. With none, it answers each keepalive.
                  .withStatusInterval(0, TimeUnit.SECONDS)
                  .withSlotOption("proto_version", 1)
                  .withSlotOption("messages", true)
                  .withSlotOption(
                      "publication_names", slot.publication(false) + "," + slot.publication(true))
                  .start();
          checkNotAdvanced();
          marked = false;
          for (boolean more = true; more; ) {
            Tasks.checkNotStopped();
            ByteBuffer message = stream.read();
            if (message == null) {
              throw new SQLException("the log's connection was closed", "08006");
            }
            more = accept(message, marker);
          }
          // This waits until the server has let go of the slot.
          stream.close();
          return true;
        });
  }

  /**
   * A read that asks for an earlier place silently begins at the slot's. Nobody can move that while
   * it is being read.
   */
  private void checkNotAdvanced() {
    long confirmed = slot.state().orElseThrow().confirmed();
    if (first < 0) {
      first = confirmed;
      resumeAt = confirmed;
    } else if (confirmed > resumeAt) {
      throw new LadleException(
          "Something else has advanced the replication slot %s during this run. Run again.",
          slot.name());
    }
  }

  /** Returns false after the marker's transaction. */
  private boolean accept(ByteBuffer in, String marker) throws IOException {
    int start = in.position();
    byte type = in.get();
    switch (type) {
      case 'B' ->
          begin(
              in.getLong(), Math.floorDiv(in.getLong(), Days.MICROS_PER_SECOND) + SECONDS_TO_2000);
      case 'C' -> {
        resumeAt = in.getLong(in.position() + 1 + Long.BYTES);
        return !marked;
      }
      case 'M' -> {
        in.position(in.position() + 1 + Long.BYTES);
        marked |=
            Layout.text(in).equals(MARKER)
                && in.getInt() == marker.length()
                && UTF_8.decode(in).toString().equals(marker);
      }
      case 'R' -> describe(in);
      case 'I', 'U', 'D' -> {
        Logged table = tables.get(in.getInt());
        if (isNew() && table != null) {
          spool.add(
              rowsOf(table.root),
              order,
              ByteBuffer.allocate(WalRows.HEAD_BYTES)
                  .putLong(commit)
                  .putInt(changes)
                  .putInt(table.layout)
                  .array(),
              in.array(),
              in.arrayOffset() + start,
              in.limit() - start);
        }
      }
      case 'T' -> truncate(in);
      // A type's name and a transaction's origin change no row.
      case 'Y', 'O' -> {}
      default ->
          throw new LadleException(
              "PostgreSQL's log holds a message of the unknown type %s. Use a --check-column.",
              type);
    }
    return true;
  }

  private void begin(long lsn, long committed) throws IOException {
    if (lsn != commit) {
      done = 0;
      order += STEP;
      spool.add(
          COMMITS,
          order,
          ByteBuffer.allocate(2 * Long.BYTES).putLong(lsn).putLong(committed).array(),
          new byte[0],
          0,
          0);
    }
    commit = lsn;
    second = committed;
    changes = 0;
  }

  /** Counts a change, and returns false if it was kept before the connection was lost. */
  private boolean isNew() {
    if (++changes <= done) {
      return false;
    }
    done = changes;
    order += STEP;
    return true;
  }

  private void describe(ByteBuffer in) {
    int id = in.getInt();
    Layout.text(in);
    Layout.text(in);
    Layout layout = Layout.read(in);
    rootOf(id)
        .ifPresent(
            root -> {
              if (!layouts.contains(layout)) {
                layouts.add(layout);
              }
              tables.put(id, new Logged(root, layouts.indexOf(layout)));
            });
  }

  /**
   * Returns empty for a table that is not wanted, or is gone. The catalog shows the loss of a
   * partition.
   */
  private Optional<String> rootOf(int id) {
    return roots.computeIfAbsent(
        id,
        absent ->
            slot
                .server()
                .list(
                    "SELECT c.oid, current_database() || '.' || nspname, relname FROM pg_class c"
                        + " JOIN pg_namespace n ON n.oid = relnamespace WHERE c.oid ="
                        + " COALESCE(pg_partition_root(?::oid)::oid, ?::oid)",
                    row ->
                        isWanted(wanted, row.getString(2), row.getString(3))
                            ? row.getString(1)
                            : "",
                    Integer.toUnsignedString(id),
                    Integer.toUnsignedString(id))
                .stream()
                .filter(root -> !root.isEmpty())
                .findFirst());
  }

  private void truncate(ByteBuffer in) throws IOException {
    Map<String, List<String>> byRoot = new HashMap<>();
    int count = in.getInt();
    in.get();
    for (int i = 0; i < count; i++) {
      int id = in.getInt();
      rootOf(id)
          .ifPresent(
              root ->
                  byRoot
                      .computeIfAbsent(root, absent -> new ArrayList<>())
                      .add(Integer.toUnsignedString(id)));
    }
    if (isNew()) {
      for (Map.Entry<String, List<String>> table : byRoot.entrySet()) {
        spool.add(truncatesOf(table.getKey()), order, String.join(",", table.getValue()));
      }
    }
  }

  private ChangeLog.Cut cutAt(long at, long lsn, Instant moment, @Nullable String doubt) {
    return new ChangeLog.Cut(
        at,
        new LogPosition(
            slot.server().id, new LogPosition.Place(slot.name(), lsn), 0, null, null, moment),
        doubt);
  }

  synchronized ChangeLog.Cut end() {
    return requireNonNull(end);
  }

  /** Returns empty if the slot no longer has what follows the position, or never had. */
  synchronized OptionalLong orderOf(LogPosition position) throws IOException {
    long lsn = position.place().offset();
    if (lsn > resumeAt) {
      advance();
    }
    if (lsn < first || lsn > resumeAt) {
      return OptionalLong.empty();
    }
    long[] found = {end().order()};
    spool.forEach(
        COMMITS,
        0,
        found[0],
        (at, bytes, offset, length) ->
            found[0] =
                ByteBuffer.wrap(bytes).getLong(offset) >= lsn ? Math.min(at, found[0]) : found[0]);
    return OptionalLong.of(found[0] - STEP / 2);
  }

  synchronized ChangeLog.Cut cut(Instant moment) throws IOException {
    long limit = moment.getEpochSecond();
    List<ChangeLog.Cut> found = new ArrayList<>();
    boolean[] disorder = {false};
    spool.forEach(
        COMMITS,
        0,
        end().order(),
        (at, bytes, offset, length) -> {
          ByteBuffer fields = ByteBuffer.wrap(bytes, offset, length);
          long lsn = fields.getLong();
          long committed = fields.getLong();
          if (committed > second + CLOCK_STEP_SECONDS
              || (committed < limit - USUAL_DISORDER_SECONDS && !found.isEmpty())) {
            disorder[0] = true;
            if (committed < limit) {
              found.clear();
            }
          } else if (committed >= limit && found.isEmpty()) {
            found.add(cutAt(at, lsn, moment, null));
          }
        });
    ChangeLog.Cut cut = found.isEmpty() ? end() : found.get(0);
    return new ChangeLog.Cut(
        cut.order(),
        cut.position(),
        disorder[0] ? "the log's commit times are out of order, as after a wrong clock" : null);
  }
}
