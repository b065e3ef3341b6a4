package dev.ladle.extractor.mysql.binlog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.ladle.common.model.LogPosition;
import dev.ladle.extractor.log.Spool;
import dev.ladle.extractor.mysql.binlog.events.Commit;
import dev.ladle.extractor.mysql.binlog.events.Event;
import dev.ladle.extractor.mysql.binlog.events.EventBytes;
import dev.ladle.extractor.mysql.binlog.events.EventType;
import dev.ladle.extractor.mysql.binlog.events.LoggedStatement;
import dev.ladle.extractor.mysql.binlog.rows.RowImage;
import dev.ladle.extractor.mysql.binlog.rows.TableMap;
import dev.ladle.extractor.source.SourceMetadata;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Sorts one pass's events into a spool, by the table that they concern. Other tables' rows are
 * never decoded.
 */
final class EventSorter {
  /**
   * The streams of DDL, and of what may have changed any table. Those of single tables have a
   * prefix, and no name holds a NUL.
   */
  static final String DDL = "ddl";

  static final String ANY_TABLE = "any";

  /**
   * An event of rows is kept behind its type, flags and number, and the length of its table's
   * description.
   */
  static final int ROWS_HEAD_BYTES = 10;

  private static final byte[] NO_BYTES = {};

  /** A table whose rows are wanted, or whose changes cascade. */
  @SuppressWarnings("ArrayRecordComponent") // No two are compared.
  private record Mapped(
      SourceMetadata.Name name,
      byte[] description,
      boolean wanted,
      Map<String, Integer> referenced) {}

  private final BinlogServer server;
  private final Spool spool;
  private final BiPredicate<String, String> wanted;
  private final Map<SourceMetadata.Name, Boolean> wantedByName = new HashMap<>();
  private final Map<Long, Mapped> tables = new HashMap<>();
  private final Set<Long> otherTables = new HashSet<>();
  private final Set<String> noted = new HashSet<>();

  /** The XA transactions that are prepared, by id, in the order of the log. */
  private final Map<String, LogPosition.Place> prepared = new LinkedHashMap<>();

  private @Nullable String xa;
  private LogPosition.Place began = new LogPosition.Place("", 0);
  private long order;
  private int events;
  private boolean twoPhaseDdl;
  private final Set<SourceMetadata.Name> ancestors;

  EventSorter(BinlogServer server, Spool spool, BiPredicate<String, String> wanted) {
    this.server = server;
    this.spool = spool;
    this.wanted = wanted;
    ancestors = server.cascades().ancestorsOf(wanted);
  }

  static String rowsOf(SourceMetadata.Name table) {
    return "rows\0" + table.database() + "\0" + table.table();
  }

  static String gapsOf(SourceMetadata.Name table) {
    return "gaps\0" + table.database() + "\0" + table.table();
  }

  static String streamOf(Cascades.Cause cause) {
    return "cascade\0" + cause;
  }

  LogPosition.@Nullable Place oldestPrepared() {
    return prepared.values().stream().findFirst().orElse(null);
  }

  void begin(LogPosition.Place place, long key, @Nullable Commit commit) {
    began = place;
    order = key;
    events = 0;
    xa = commit == null ? null : commit.xa();
    twoPhaseDdl = commit != null && commit.twoPhaseDdl();
    tables.clear();
    otherTables.clear();
    noted.clear();
  }

  /** True if the present transaction has changed rows of a table that is copied. */
  boolean changedWantedRows() {
    return tables.values().stream().anyMatch(Mapped::wanted);
  }

  /** True if it may have changed such rows in any way. */
  boolean mayMatter() {
    return !tables.isEmpty() || !noted.isEmpty();
  }

  void accept(Event event) throws IOException {
    switch (event.type()) {
      case EventType.TABLE_MAP -> map(event.body());
      case EventType.WRITE_ROWS,
          EventType.UPDATE_ROWS,
          EventType.DELETE_ROWS,
          EventType.PARTIAL_UPDATE ->
          rows(event.type(), event.body());
      case EventType.QUERY -> statement(LoggedStatement.of(event, server.isMariaDb()));
      case EventType.LOAD_QUERY ->
          statement(new LoggedStatement(LoggedStatement.Kind.WRITE, "LOAD", Set.of()));
      case EventType.XA_PREPARE -> {
        String id = requireNonNull(xa);
        xa = null;
        prepared.put(id, began);
        if (event.body().oneByte() != 0) {
          commit(id);
        }
      }
      case EventType.INCIDENT -> note(ANY_TABLE, "MySQL could not log a change");
      default -> {
        if (!EventType.changesNothing(event.type())) {
          note(ANY_TABLE, "the log holds an event of the unknown type " + event.type());
        }
      }
    }
  }

  private void map(EventBytes in) {
    long id = in.fixed(6);
    in.skip(2);
    String database = in.text(in.packed());
    in.skip(1);
    SourceMetadata.Name name = server.name(database, in.text(in.packed()));
    in.skip(1);
    boolean isWanted =
        wantedByName.computeIfAbsent(name, absent -> wanted.test(name.database(), name.table()));
    Map<String, Integer> referenced = server.cascades().referencedColumns(name);
    if (isWanted || !referenced.isEmpty()) {
      tables.put(
          id,
          new Mapped(
              name,
              Arrays.copyOfRange(in.array(), in.position(), in.position() + in.remaining()),
              isWanted,
              referenced));
    } else {
      tables.remove(id);
      otherTables.add(id);
    }
  }

  private void rows(int type, EventBytes in) throws IOException {
    long id = in.fixed(6);
    Mapped table = tables.get(id);
    if (table == null) {
      if (!otherTables.contains(id)) {
        note(ANY_TABLE, "the log holds rows without the name of their table");
      }
      return;
    }
    byte flags = in.array()[in.position()];
    boolean whole = RowImage.skipHeader(in, type);
    boolean kept = table.wanted || ancestors.contains(table.name);
    if (kept && whole) {
      add(
          rowsOf(table.name),
          ByteBuffer.allocate(ROWS_HEAD_BYTES + table.description.length)
              .put((byte) type)
              .put(flags)
              .putInt(events++)
              .putInt(table.description.length)
              .put(table.description)
              .array(),
          in.array(),
          in.position(),
          in.remaining());
    } else if (kept) {
      note(
          gapsOf(table.name),
          type == EventType.PARTIAL_UPDATE
              ? "a session with binlog_row_value_options logged only part of a JSON value"
              : "a session with another binlog_row_image than FULL logged only part of a row");
    }
    if (!table.referenced.isEmpty() && type == EventType.DELETE_ROWS) {
      cascade(new Cascades.Cause(table.name, null));
    } else if (!table.referenced.isEmpty() && type != EventType.WRITE_ROWS) {
      updatesOfParent(table, whole, in);
    }
  }

  private void updatesOfParent(Mapped table, boolean whole, EventBytes in) throws IOException {
    TableMap map = new TableMap(new EventBytes(table.description, 0, table.description.length));
    boolean readable = whole && map.isReadable();
    RowImage before = new RowImage(map);
    RowImage after = new RowImage(map);
    do {
      if (readable) {
        before.read(in);
        after.read(in);
      }
      for (Map.Entry<String, Integer> column : table.referenced.entrySet()) {
        if (!readable
            || column.getValue() >= map.size()
            || !before.sameIn(new int[] {column.getValue()}, after)) {
          cascade(new Cascades.Cause(table.name, column.getKey()));
        }
      }
    } while (readable && in.remaining() > 0);
  }

  private void cascade(Cascades.Cause cause) throws IOException {
    note(
        streamOf(cause),
        cause + " can have cascaded through a foreign key, which MySQL does not log");
  }

  private void statement(LoggedStatement statement) throws IOException {
    switch (statement.kind()) {
      case NOTHING -> {}
      case DDL -> note(DDL, (twoPhaseDdl ? statement.withoutText() : statement).pack());
      case WRITE ->
          note(
              ANY_TABLE,
              "a session logged "
                  + (statement.verb().equals("a") ? "a change" : statement.verb())
                  + " as a statement, whose effect is unknown");
      // MySQL logs the rows that were rolled back if the transaction also wrote where it cannot
      // roll back.

      case ROLLBACK -> {
        for (Mapped table : tables.values()) {
          note(gapsOf(table.name), "the log holds rows that were rolled back");
        }
      }
      case XA_START -> xa = statement.verb();
      case XA_COMMIT -> commit(statement.verb());
      case XA_ROLLBACK -> {
        prepared.remove(statement.verb());
        spool.remove("xa\0" + statement.verb());
      }
    }
  }

  /** An XA transaction's changes count from its commit, so they wait in a stream of their own. */
  private void commit(String id) throws IOException {
    if (prepared.remove(id) == null) {
      note(
          ANY_TABLE,
          "an XA transaction committed whose rows lie earlier in the log than Ladle has read");
    }
    spool.forEach(
        "xa\0" + id,
        Long.MIN_VALUE,
        Long.MAX_VALUE,
        (key, bytes, offset, length) -> {
          EventBytes in = new EventBytes(bytes, offset, length);
          String stream = in.text((int) in.fixed(2));
          spool.add(stream, order, NO_BYTES, bytes, in.position(), in.remaining());
        });
    spool.remove("xa\0" + id);
  }

  private void note(String stream, String cause) throws IOException {
    if (noted.add(stream) || stream.equals(DDL)) {
      add(stream, cause.getBytes(UTF_8), NO_BYTES, 0, 0);
    }
  }

  private void add(String stream, byte[] head, byte[] bytes, int offset, int length)
      throws IOException {
    if (xa == null) {
      spool.add(stream, order, head, bytes, offset, length);
    } else {
      byte[] name = stream.getBytes(UTF_8);
      spool.add(
          "xa\0" + xa,
          order,
          ByteBuffer.allocate(2 + name.length + head.length)
              .order(ByteOrder.LITTLE_ENDIAN)
              .putShort((short) name.length)
              .put(name)
              .put(head)
              .array(),
          bytes,
          offset,
          length);
    }
  }
}
