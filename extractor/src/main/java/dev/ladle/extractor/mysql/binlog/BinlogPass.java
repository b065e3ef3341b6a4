package dev.ladle.extractor.mysql.binlog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.ladle.common.model.LogPosition;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Tasks;
import dev.ladle.extractor.jdbc.connection.JdbcPool;
import dev.ladle.extractor.log.ChangeLog;
import dev.ladle.extractor.log.LogCache;
import dev.ladle.extractor.log.Spool;
import dev.ladle.extractor.mysql.binlog.events.Commit;
import dev.ladle.extractor.mysql.binlog.events.Event;
import dev.ladle.extractor.mysql.binlog.events.EventReader;
import dev.ladle.extractor.mysql.binlog.events.EventType;
import dev.ladle.extractor.mysql.binlog.events.GtidSet;
import dev.ladle.extractor.mysql.window.MySqlWatermarks;
import dev.ladle.extractor.source.SourceMetadata;
import dev.ladle.extractor.source.Watermark;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * One read of a server's log from some position on, which all tables share that go on from there or
 * later.
 */
final class BinlogPass {
  private static final String SECONDS = "seconds";
  private static final int OFFSET_BITS = 40;

  // A replica's workers, or the members of a group, commit slightly out of the order of their
  // times.

  private static final long USUAL_DISORDER_SECONDS = 2;
  private static final long CLOCK_STEP_SECONDS = 60;
  private static final Duration LONGEST_WAIT_FOR_THE_END = Duration.ofMinutes(2);

  private final BinlogServer server;
  private final Spool spool;
  private final BiPredicate<String, String> wanted;
  private final EventSorter sorter;
  private final EventReader reader;
  private final LogPosition start;
  private final Map<String, Integer> fileNumbers = new HashMap<>();
  private final List<String> files = new ArrayList<>();
  private final Map<String, Long> created = new HashMap<>();
  private final Map<Instant, ChangeLog.Cut> cuts = new HashMap<>();
  private @Nullable GtidSet gtids;
  private long lastSecond = Long.MIN_VALUE;
  private final ReplicaProgress replica = new ReplicaProgress();

  /**
   * The start of a replica's own transaction, which is no place to cut unless it changes something.
   */
  private byte @Nullable [] ownState;

  private long transaction;
  private long second;
  private boolean own;
  private Instant clock;
  private ChangeLog.Cut end;
  private boolean failed;

  BinlogPass(BinlogServer server, LogCache cache, LogPosition start) {
    this.server = server;
    this.start = start;
    wanted = cache.expected();
    // A parent's rows wait there too, though the user has not asked for a copy of them.
    spool = cache.newSpool(!server.cascades().ancestorsOf(wanted).isEmpty());
    sorter = new EventSorter(server, spool, wanted);
    reader = new EventReader(requireNonNullElse(start.prepared(), start.place()));
    gtids = start.gtids() == null || !server.hasGtids() ? null : GtidSet.parse(start.gtids());
    clock = start.at();
    end = new ChangeLog.Cut(0, start, null);
  }

  Spool spool() {
    return spool;
  }

  Instant completeFrom() {
    return start.at();
  }

  synchronized boolean serves(SourceMetadata.Name table) {
    return !failed && wanted.test(table.database(), table.table());
  }

  /** Returns the key of a position from which this pass can go on. */
  synchronized OptionalLong orderOf(LogPosition position) {
    boolean known =
        position.server().equals(server.uuid())
            && Objects.equals(created.get(position.place().file()), position.fileCreated())
            && (position.prepared() == null
                || (created.containsKey(position.prepared().file())
                    && order(position.prepared())
                        >= order(requireNonNullElse(start.prepared(), start.place()))));
    return known && order(position.place()) >= start() && order(position.place()) <= end.order()
        ? OptionalLong.of(order(position.place()))
        : OptionalLong.empty();
  }

  synchronized long start() {
    return order(start.place());
  }

  private long order(LogPosition.Place place) {
    return (long)
                fileNumbers.computeIfAbsent(
                    place.file(),
                    file -> {
                      files.add(file);
                      return files.size();
                    })
            << OFFSET_BITS
        | place.offset();
  }

  /**
   * The server shows its end before it sends or commits all that lies before it, so this asks until
   * it has everything.
   */
  synchronized void advance(JdbcPool connections, BinlogServer asked) throws IOException {
    if (failed) {
      throw new LadleException(
          "The read of the binary log has failed for another table. Run again.");
    }
    failed = true;
    clock = asked.clock();
    LogPosition.Place target = asked.status().end();
    Instant deadline = Instant.now().plus(LONGEST_WAIT_FOR_THE_END);
    boolean[] reached = {reader.place().equals(target) && !created.isEmpty()};
    while (!reached[0]) {
      LogPosition.Place before = reader.place();
      connections.retrying(
          session -> {
            reader.read(
                session,
                event -> {
                  reached[0] = event.type() != EventType.FORMAT && event.place().equals(target);
                  if (!reached[0]) {
                    accept(event);
                  }
                  return !reached[0];
                });
            return true;
          });
      reached[0] |= reader.place().equals(target);
      if (!reader.place().equals(before)) {
        deadline = Instant.now().plus(LONGEST_WAIT_FOR_THE_END);
      } else if (!reached[0] && Instant.now().isAfter(deadline)) {
        throw new LadleException(
            "MySQL says that its binary log ends at %s, and sends it only up to %s. Check that the"
                + " server can write its log, and run again.",
            target, before);
      } else if (!reached[0]) {
        Tasks.sleep(Duration.ofMillis(100));
      }
    }
    end =
        cutAt(
            order(target),
            gtids == null ? null : gtids.toString(),
            sorter.oldestPrepared(),
            server.isReplica()
                ? replica.completeUntil(new MySqlWatermarks(connections), start.at(), clock)
                : clock,
            null);
    cuts.clear();
    failed = false;
  }

  private void accept(Event event) throws IOException {
    long order = order(event.place());
    if (event.type() == EventType.FORMAT) {
      created.put(event.place().file(), event.seconds());
      // After a lost connection the server sends this again, perhaps inside a transaction.
      if (event.place().offset() == EventReader.FIRST_EVENT) {
        sorter.begin(event.place(), order, null);
      }
    } else if (!EventType.beginsTransaction(event.type())) {
      sorter.accept(event);
      if (ownState != null && sorter.mayMatter()) {
        noteSecond(ownState);
        ownState = null;
      }
      if (own && event.type() == EventType.TABLE_MAP && sorter.changedWantedRows()) {
        replica.written(second);
      }
    } else {
      Commit commit = Commit.of(event, server.id());
      transaction = order;
      second = commit.second();
      own = server.isReplica() && event.serverId() == server.id();
      ownState = null;
      if (!own) {
        replica.replicated(second);
      }
      // Periods end on whole seconds, so the first transaction of each second is enough to cut at.
      if (second != lastSecond) {
        LogPosition.Place prepared = sorter.oldestPrepared();
        byte[] state =
            (requireNonNullElse(gtids, "-") + (prepared == null ? "" : " " + order(prepared)))
                .getBytes(UTF_8);
        if (own) {
          ownState = state;
        } else {
          noteSecond(state);
        }
      }
      if (commit.source() == null) {
        gtids = null;
      } else if (gtids != null) {
        gtids.add(commit.source(), commit.number(), commit.number());
      }
      sorter.begin(event.place(), order, commit);
    }
  }

  private void noteSecond(byte[] state) throws IOException {
    spool.add(
        SECONDS,
        transaction,
        ByteBuffer.allocate(Long.BYTES).putLong(second).array(),
        state,
        0,
        state.length);
    lastSecond = second;
  }

  private LogPosition.Place place(long order) {
    return new LogPosition.Place(
        files.get((int) (order >> OFFSET_BITS) - 1), order & (1L << OFFSET_BITS) - 1);
  }

  /** A reset log uses its files' names again, so each goes with the time that it was made. */
  synchronized String nameOf(long order) {
    LogPosition.Place place = place(order);
    return created.get(place.file()) + "/" + place;
  }

  private ChangeLog.Cut cutAt(
      long order,
      @Nullable String before,
      LogPosition.@Nullable Place prepared,
      Instant at,
      @Nullable String doubt) {
    LogPosition.Place place = place(order);
    return new ChangeLog.Cut(
        order,
        new LogPosition(
            server.uuid(), place, requireNonNull(created.get(place.file())), before, prepared, at),
        doubt);
  }

  synchronized ChangeLog.Cut end() {
    return end;
  }

  /** The first transaction of a second, and the state before it. */
  private record Second(long order, String state) {}

  synchronized ChangeLog.Cut cut(Instant moment) throws IOException {
    ChangeLog.Cut cut = cuts.get(moment);
    if (cut == null) {
      cut = find(moment);
      cuts.put(moment, cut);
    }
    return cut;
  }

  private ChangeLog.Cut find(Instant moment) throws IOException {
    long limit = moment.getEpochSecond();
    List<Second> first = new ArrayList<>();
    boolean[] disorder = {false};
    spool.forEach(
        SECONDS,
        start(),
        end.order(),
        (order, bytes, offset, length) -> {
          long second = ByteBuffer.wrap(bytes).getLong(offset);
          // A transaction from the future, or one that follows a later one, shows that a clock was
          // wrong. But where a stamp is a statement's start, any long statement follows later ones.

          if (second > clock.getEpochSecond() + CLOCK_STEP_SECONDS
              || (server.hasCommitTimes()
                  && second < limit - USUAL_DISORDER_SECONDS
                  && !first.isEmpty())) {
            disorder[0] = true;
            if (second < limit) {
              first.clear();
            }
          } else if (second >= limit && first.isEmpty()) {
            first.add(
                new Second(
                    order, new String(bytes, offset + Long.BYTES, length - Long.BYTES, UTF_8)));
          }
        });
    String doubt =
        disorder[0] ? "the log's commit times are out of order, as after a wrong clock" : null;
    LogPosition last = end.position();
    boolean behind = server.isReplica() && last.at().isBefore(moment);
    if (doubt == null && behind && !clock.isBefore(moment)) {
      doubt =
          "the replica has no later transaction from its source, and so may not have all that came"
              + " before";
    }
    if (first.isEmpty()) {
      return cutAt(
          end.order(), last.gtids(), last.prepared(), Watermark.earlier(moment, last.at()), doubt);
    }
    String[] state = first.get(0).state.split(" ", -1);
    return cutAt(
        first.get(0).order,
        state[0].equals("-") ? null : state[0],
        state.length == 1 ? null : place(Long.parseLong(state[1])),
        behind ? last.at() : moment,
        doubt);
  }
}
