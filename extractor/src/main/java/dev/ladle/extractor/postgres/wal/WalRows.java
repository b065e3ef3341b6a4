package dev.ladle.extractor.postgres.wal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.gson.JsonArray;
import dev.ladle.common.model.LoggedTable;
import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.BatchLimit;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.LadleException;
import dev.ladle.extractor.log.ChangeLog;
import dev.ladle.extractor.log.ReloadNeededException;
import dev.ladle.extractor.postgres.types.PostgresText;
import dev.ladle.extractor.schema.RowMapping;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.ValueLosses;
import dev.ladle.extractor.values.StoredColumn;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Turns one table's logged changes into batches. */
final class WalRows {
  /**
   * A change is kept behind the place of its commit, its number in the transaction, and that of its
   * layout.
   */
  static final int HEAD_BYTES = Long.BYTES + 2 * Integer.BYTES;

  private static final int NULL = -1;
  private static final int UNCHANGED = -2;
  private static final int MOST_BYTES_FOR_THE_SERVER = 256 << 10;

  /** Where the values of one row lie. A length may be NULL or UNCHANGED. */
  private static final class Tuple {
    int[] offsets = {};
    int[] lengths = {};

    void read(ByteBuffer in) {
      int count = in.getShort();
      if (count != offsets.length) {
        offsets = new int[count];
        lengths = new int[count];
      }
      for (int column = 0; column < count; column++) {
        byte kind = in.get();
        lengths[column] =
            switch (kind) {
              case 'n' -> NULL;
              case 'u' -> UNCHANGED;
              case 't' -> in.getInt();
              default ->
                  throw new LadleException(
                      "PostgreSQL's log holds a value of the unknown kind %s. Use a"
                          + " --check-column.",
                      kind);
            };
        offsets[column] = in.position();
        in.position(in.position() + Math.max(0, lengths[column]));
      }
    }
  }

  /**
   * Where the rows of one layout have the mapping's columns, the key's, and those that the server
   * needs.
   */
  private static final class Places {
    int[] columns = {};
    int[] key = {};
    int[] inputs = {};
    boolean logsKey;
  }

  private final ChangeLog.Decoding decoding;
  private final IntFunction<Layout> layouts;
  private final ChangeLog.Listener listener;
  private final List<SourceColumn> columns;
  private final List<@Nullable TextValue> values = new ArrayList<>();
  private final boolean[] ofKey;
  private final ServerColumns server;
  private final Batch constants;
  private final Map<Integer, Places> places = new HashMap<>();
  private final Batch decoded;
  private final BitSet absent = new BitSet();
  private final Tuple old = new Tuple();
  private final Tuple now = new Tuple();
  private JsonArray forServer = new JsonArray();
  private int rows;
  private long bytes;

  WalRows(
      WalServer source,
      ChangeLog.Decoding decoding,
      IntFunction<Layout> layouts,
      ChangeLog.Listener listener)
      throws IOException {
    this.decoding = decoding;
    this.layouts = layouts;
    this.listener = listener;
    RowMapping mapping = decoding.mapping();
    columns = mapping.columns();
    ofKey = new boolean[columns.size()];
    List<SourceColumn> filled = new ArrayList<>();
    for (SourceColumn column : columns) {
      ofKey[values.size()] = decoding.key().stream().anyMatch(column::selectsSameAs);
      values.add(
          find(decoding.definition(), column)
              .filter(logged -> !logged.is(LoggedTable.LoggedColumn.GENERATED))
              .map(logged -> column.declaredAs(logged.type()))
              .map(then -> new TextValue(then.type(), new StoredColumn(then, mapping.style())))
              .orElse(null));
      if (ServerColumns.isConstant(decoding.definition(), column)) {
        filled.add(column);
      }
      decoding
          .fills()
          .forEach(
              (name, fill) -> {
                if (PostgresText.quote(name).equals(column.sql())) {
                  filled.add(column.declaredAs(fill.type()).selectedAs(column.name(), fill.sql()));
                }
              });
    }
    constants =
        filled.isEmpty()
            ? new Batch(new Schema(List.of()))
            : source.selector.select(mapping.withColumns(filled), "(SELECT) AS one");
    server = new ServerColumns(source, decoding.definition(), decoding.rows(), mapping);
    decoded = new Batch(mapping.schema());
  }

  static Optional<LoggedTable.LoggedColumn> find(LoggedTable table, SourceColumn column) {
    return table.columns().stream()
        .filter(logged -> PostgresText.quote(logged.name()).equals(column.sql()))
        .findFirst();
  }

  static int layoutOf(byte[] bytes, int offset) {
    return ByteBuffer.wrap(bytes).getInt(offset + HEAD_BYTES - Integer.BYTES);
  }

  private Places placesIn(Layout layout) {
    ToIntFunction<SourceColumn> place =
        column -> find(decoding.definition(), column).map(layout::placeOf).orElse(-1);
    Places found = new Places();
    found.columns = columns.stream().mapToInt(place).toArray();
    found.key = decoding.key().stream().mapToInt(place).toArray();
    found.inputs = server.inputs().stream().mapToInt(layout::placeOf).toArray();
    found.logsKey =
        IntStream.of(found.key)
            .allMatch(
                column -> column >= 0 && layout.identity().contains(layout.names().get(column)));
    return found;
  }

  /**
   * A changed key gives one absent row and one that is there. Going back, the log has nothing but
   * those two keys.
   */
  @SuppressWarnings("ByteBufferBackingArray") // It wraps an array.
  void add(ByteBuffer in) throws IOException {
    bytes += in.remaining();
    long transaction = in.getLong();
    int image = 2 * in.getInt();
    Places at = places.computeIfAbsent(in.getInt(), layout -> placesIn(layouts.apply(layout)));
    byte type = in.get();
    in.getInt();
    boolean hasOld = in.get() != 'N';
    (hasOld ? old : now).read(in);
    if (type != 'I' && !at.logsKey) {
      throw new ReloadNeededException("the table's replica identity did not always hold its key");
    }
    boolean moved = false;
    if (type == 'U' && hasOld) {
      in.get();
      now.read(in);
      for (int column = 0; column < now.lengths.length; column++) {
        if (now.lengths[column] == UNCHANGED && old.lengths[column] >= 0) {
          now.lengths[column] = old.lengths[column];
          now.offsets[column] = old.offsets[column];
        }
      }
      moved = IntStream.of(at.key).anyMatch(column -> !isSame(in.array(), column));
    }
    listener.begins(
        image,
        type == 'I'
            ? ChangeLog.Operation.INSERT
            : type == 'U' ? ChangeLog.Operation.UPDATE : ChangeLog.Operation.DELETE,
        false);
    boolean forwards = decoding.image() == ChangeLog.Image.AFTER;
    if (!forwards && moved && listener.wants(transaction, image + 1)) {
      add(in.array(), now, at, false, false);
    }
    boolean left = (moved || type == 'D') && listener.wants(transaction, image);
    if (left) {
      add(in.array(), old, at, false, false);
    }
    if (forwards && type != 'D' && listener.wants(transaction, image + 1)) {
      add(in.array(), now, at, true, left);
    }
    if (rows >= BatchLimit.STEP.rows()
        || bytes >= (server.isNeeded() ? MOST_BYTES_FOR_THE_SERVER : BatchLimit.STEP.bytes())) {
      flush();
    }
  }

  private boolean isSame(byte[] message, int column) {
    return old.lengths[column] == now.lengths[column]
        && (old.lengths[column] < 0
            || Arrays.equals(
                message,
                old.offsets[column],
                old.offsets[column] + old.lengths[column],
                message,
                now.offsets[column],
                now.offsets[column] + now.lengths[column]));
  }

  private void add(byte[] message, Tuple row, Places at, boolean present, boolean moved) {
    for (int i = 0; i < at.columns.length; i++) {
      int place = at.columns[i];
      int length = place < 0 || !(present || ofKey[i]) ? NULL : row.lengths[place];
      if (length == UNCHANGED && ofKey[i]) {
        throw new ReloadNeededException("the log leaves out a long key");
      } else if (length == UNCHANGED) {
        listener.keeps(rows, i, moved);
      }
      if (length < 0) {
        decoded.column(i).addNull();
      } else {
        requireNonNull(values.get(i)).add(message, row.offsets[place], length, decoded.column(i));
      }
    }
    absent.set(rows++, !present);
    if (present && server.isNeeded()) {
      JsonArray inputs = new JsonArray();
      for (int place : at.inputs) {
        if (row.lengths[place] == UNCHANGED) {
          throw new ReloadNeededException(
              "the log leaves out a large value on which a condition or a computed column depends");
        }
        inputs.add(
            row.lengths[place] == NULL
                ? null
                : new String(message, row.offsets[place], row.lengths[place], UTF_8));
      }
      forServer.add(inputs);
    }
  }

  private void flush() throws IOException {
    if (rows == 0) {
      return;
    }
    copy(constants, row -> 0);
    if (server.isNeeded()) {

      Batch computed = server.evaluate(forServer);
      int[] sent = new int[rows];
      for (int row = 0, next = 0; row < rows; row++) {
        sent[row] = absent.get(row) ? -1 : next++;
        if (sent[row] >= 0 && computed.column(computed.schema().size() - 1).value(sent[row]) == 0) {
          absent.set(row);
        }
      }
      copy(computed, row -> sent[row]);
    }
    listener.changed(decoded, absent);
    decoded.clear();
    absent.clear();
    forServer = new JsonArray();
    rows = 0;
    bytes = 0;
  }

  private void copy(Batch from, IntUnaryOperator source) {
    for (int column = 0; column < from.schema().size(); column++) {
      int place = decoded.schema().indexOf(from.schema().name(column));
      for (int row = 0; place >= 0 && row < rows; row++) {
        if (source.applyAsInt(row) >= 0) {
          decoded.column(place).setFrom(row, from.column(column), source.applyAsInt(row));
        }
      }
    }
  }

  ValueLosses finish() throws IOException {
    flush();
    return StoredColumn.losses(
        values.stream().filter(Objects::nonNull).map(TextValue::stored).toList());
  }
}
