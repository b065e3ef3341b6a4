package dev.ladle.extractor.mysql.binlog.rows;

import static java.util.Objects.requireNonNull;

import com.google.gson.JsonArray;
import dev.ladle.common.model.LoggedTable;
import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.BatchLimit;
import dev.ladle.common.rows.Bytes;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.rows.Vector;
import dev.ladle.extractor.jdbc.connection.JdbcPool;
import dev.ladle.extractor.log.Alteration;
import dev.ladle.extractor.log.ChangeLog;
import dev.ladle.extractor.mysql.binlog.events.EventBytes;
import dev.ladle.extractor.mysql.binlog.events.EventType;
import dev.ladle.extractor.mysql.types.MySqlSyntax;
import dev.ladle.extractor.mysql.types.RowDecoder;
import dev.ladle.extractor.schema.RowMapping;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.ValueLosses;
import dev.ladle.extractor.schema.ValueStyle;
import dev.ladle.extractor.schema.Zone;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Turns one table's row events into batches, with the same decoders as a SELECT. */
public final class RowsDecoder {
  private static final int MOST_BYTES_FOR_THE_SERVER = 256 << 10;

  private static final int NO_FOREIGN_KEY_CHECKS = 2;

  /** What an event says before its rows. {@code number} orders it in its transaction. */
  public record Head(int type, int flags, int number) {}

  private final JdbcPool database;
  private final ChangeLog.Decoding decoding;
  private final ChangeLog.Listener listener;
  private final Schema schema;
  private final int[] key;

  /** For each column that is decoded here, its position in the table, or -1 if it is NULL. */
  private final int[] positions;

  private final boolean[] ofKey;
  private final RowDecoder decoder;
  private final Batch decoded;
  private final @Nullable ServerValues server;
  private final @Nullable Batch constants;
  private final BitSet absent = new BitSet();
  private final Bytes sent = new Bytes();
  private JsonArray forServer = new JsonArray();
  private int rows;
  private long bytes;
  private long transaction;
  private int imagesRead;
  private LoggedValue[] values = {};
  private RowImage[] images = {};

  public RowsDecoder(JdbcPool database, ChangeLog.Decoding decoding, ChangeLog.Listener listener)
      throws IOException {
    this.database = database;
    this.decoding = decoding;
    this.listener = listener;
    List<LoggedTable.LoggedColumn> logged = decoding.definition().columns();
    ValueStyle asked = decoding.mapping().style();
    // The log holds instants, so Ladle and not the server turns them into wall clocks.

    ValueStyle style =
        new ValueStyle(
            asked.format(),
            asked.timestamps(),
            new Zone(asked.zone().id(), null, false),
            asked.likeSqoop(),
            asked.tinyIntIsBoolean(),
            asked.types());
    schema = decoding.mapping().schema();
    key = decoding.key().stream().mapToInt(this::position).toArray();
    List<SourceColumn> local = new ArrayList<>();
    List<SourceColumn> remote = new ArrayList<>();
    List<SourceColumn> constant = new ArrayList<>();
    for (SourceColumn column : decoding.mapping().columns()) {
      int position = position(column);
      Alteration.Fill fill =
          decoding.fills().entrySet().stream()
              .filter(each -> MySqlSyntax.quote(each.getKey()).equalsIgnoreCase(column.sql()))
              .map(Map.Entry::getValue)
              .findFirst()
              .orElse(null);
      if (fill != null) {
        constant.add(column.declaredAs(fill.type()).selectedAs(column.name(), fill.sql()));
      } else if (position >= 0) {
        (LoggedValue.needsServer(logged.get(position)) ? remote : local)
            .add(
                column
                    .declaredAs(logged.get(position).type())
                    .withCollation(logged.get(position).collation()));
      } else if (column.isAlwaysNull() || column.sql().startsWith("`")) {
        local.add(column);
      } else {
        (column.isVolatile()
                    || logged.stream().anyMatch(each -> ServerValues.mentions(column.sql(), each))
                ? remote
                : constant)
            .add(column);
      }
    }
    positions = local.stream().mapToInt(this::position).toArray();
    ofKey = new boolean[positions.length];
    IntStream.range(0, positions.length)
        .forEach(i -> ofKey[i] = IntStream.of(key).anyMatch(position -> position == positions[i]));
    RowMapping here = new RowMapping(local, style);
    decoder = new RowDecoder(here);
    decoded = new Batch(here.schema());
    server =
        remote.isEmpty() && decoding.rows().isWhole()
            ? null
            : new ServerValues(
                decoding.definition(), decoding.rows(), new RowMapping(remote, asked));
    constants =
        constant.isEmpty()
            ? null
            : ServerValues.constants(
                database, decoding.rows().relation(), new RowMapping(constant, asked));
  }

  private int position(SourceColumn column) {
    return position(decoding.definition(), column);
  }

  /** Returns where the logged rows hold the column, or -1 if they do not. */
  public static int position(LoggedTable definition, SourceColumn column) {
    return definition.columns().stream()
        .map(each -> MySqlSyntax.quote(each.name()).toLowerCase(Locale.ROOT))
        .toList()
        .indexOf(column.sql().toLowerCase(Locale.ROOT));
  }

  public boolean needsServer() {
    return server != null;
  }

  /** Fails unless the server takes the statement for the user's SQL. */
  public void check() throws IOException {
    if (server != null) {
      server.evaluate(database, new JsonArray());
    }
  }

  /** Sets the description of the events that follow. */
  public void describe(TableMap map, Spelling spelling) {
    values =
        IntStream.range(0, map.size())
            .mapToObj(
                i -> new LoggedValue(map, i, decoding.definition().columns().get(i), spelling))
            .toArray(LoggedValue[]::new);
    images = new RowImage[] {new RowImage(map), new RowImage(map)};
  }

  /**
   * {@code in} stands at the event's first row. A changed key gives one absent row and one that is
   * there.
   */
  public void add(long order, Head head, EventBytes in) throws IOException {
    int type = head.type;
    listener.begins(
        head.number,
        type == EventType.WRITE_ROWS
            ? ChangeLog.Operation.INSERT
            : type == EventType.UPDATE_ROWS
                ? ChangeLog.Operation.UPDATE
                : ChangeLog.Operation.DELETE,
        (head.flags & NO_FOREIGN_KEY_CHECKS) == 0);
    if (order != transaction) {
      transaction = order;
      imagesRead = 0;
    }
    boolean after = decoding.image() == ChangeLog.Image.AFTER;
    while (in.remaining() > 0) {
      int start = in.position();
      images[0].read(in);
      if (type == EventType.UPDATE_ROWS) {
        images[1].read(in);
        if (!images[0].sameIn(key, images[1])) {
          add(after ? 0 : 1, false);
        }
        add(after ? 1 : 0, true);
      } else {
        add(0, after == (type == EventType.WRITE_ROWS));
      }
      imagesRead += type == EventType.UPDATE_ROWS ? 2 : 1;
      bytes += in.position() - start;
      if (rows >= BatchLimit.STEP.rows()
          || bytes >= (server == null ? BatchLimit.STEP.bytes() : MOST_BYTES_FOR_THE_SERVER)) {
        flush();
      }
    }
  }

  private void add(int image, boolean present) {
    if (!listener.wants(transaction, imagesRead + image)) {
      return;
    }
    RowImage row = images[image];
    absent.set(rows++, !present);
    for (int i = 0; i < positions.length; i++) {
      if (positions[i] < 0 || !(present || ofKey[i]) || values[positions[i]].isNull(row)) {
        decoded.column(i).addNull();
      } else {
        sent.clear();
        values[positions[i]].send(row, decoder.wire(i), sent);
        decoder.addSent(i, sent.array(), 0, sent.size(), decoded);
      }
    }
    if (server != null) {
      JsonArray inputs = new JsonArray();
      server.inputs().forEach(position -> inputs.add(values[position].toJson(row)));
      forServer.add(inputs);
    }
  }

  private void flush() throws IOException {
    if (rows == 0) {
      return;
    }
    Batch computed = server == null ? null : server.evaluate(database, forServer);
    for (int row = 0; computed != null && row < rows; row++) {
      if (computed.column(computed.schema().size() - 1).value(row) == 0) {
        absent.set(row);
      }
    }
    listener.changed(Batch.of(schema, i -> column(schema.name(i), computed)), absent);
    decoded.clear();
    absent.clear();
    forServer = new JsonArray();
    rows = 0;
    bytes = 0;
  }

  private Vector column(String name, @Nullable Batch computed) {
    for (Batch part : computed == null ? List.of(decoded) : List.of(decoded, computed)) {
      if (part.schema().indexOf(name) >= 0) {
        return part.column(part.schema().indexOf(name));
      }
    }
    Vector constant = requireNonNull(constants).column(constants.schema().indexOf(name));
    Vector repeated = new Vector(constant.type());
    IntStream.range(0, rows).forEach(row -> repeated.addFrom(constant, 0));
    return repeated;
  }

  public ValueLosses finish() throws IOException {
    flush();
    return server == null ? decoder.losses() : decoder.losses().plus(server.losses());
  }
}
