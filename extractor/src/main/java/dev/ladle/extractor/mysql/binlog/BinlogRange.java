package dev.ladle.extractor.mysql.binlog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.ladle.common.model.LoggedTable;
import dev.ladle.extractor.jdbc.connection.JdbcPool;
import dev.ladle.extractor.log.Alteration;
import dev.ladle.extractor.log.ChangeLog;
import dev.ladle.extractor.log.Spool;
import dev.ladle.extractor.mysql.binlog.events.EventBytes;
import dev.ladle.extractor.mysql.binlog.events.LoggedStatement;
import dev.ladle.extractor.mysql.binlog.rows.RowsDecoder;
import dev.ladle.extractor.mysql.binlog.rows.TableMap;
import dev.ladle.extractor.schema.ValueLosses;
import dev.ladle.extractor.source.SourceMetadata;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One table's part of a pass. */
record BinlogRange(
    JdbcPool database, BinlogServer server, BinlogPass pass, SourceMetadata.Name table, long start)
    implements ChangeLog.Range {
  /**
   * Receives a row event. {@code map} is the same object for as long as the description stays the
   * same.
   */
  private interface RowsVisitor {
    void visit(long order, RowsDecoder.Head head, TableMap map, boolean newMap, EventBytes rows)
        throws IOException;
  }

  @Override
  public Instant completeFrom() {
    return Collections.max(List.of(pass.completeFrom(), server.restoredAt(table)));
  }

  @Override
  public void advance() throws IOException {
    pass.advance(database, server);
  }

  @Override
  public ChangeLog.Cut end() {
    return pass.end();
  }

  @Override
  public ChangeLog.Cut cut(Instant moment) throws IOException {
    return pass.cut(moment);
  }

  @Override
  public Optional<ChangeLog.Gaps> gaps(LoggedTable definition, long from, long to)
      throws IOException {
    NavigableMap<Long, String> ends = new TreeMap<>();
    BiConsumer<Long, String> found =
        (order, cause) -> {
          ends.putIfAbsent(order, cause);
          if (ends.size() > 2) {
            ends.remove(ends.higherKey(ends.firstKey()));
          }
        };
    Set<Cascades.Cause> causes =
        definition.cascades().isEmpty() ? Set.of() : server.cascades().causes(table);
    for (String stream :
        Stream.concat(
                Stream.of(EventSorter.ANY_TABLE, EventSorter.gapsOf(table)),
                causes.stream().map(EventSorter::streamOf))
            .toList()) {
      pass.spool()
          .forEach(
              stream,
              from,
              to,
              (order, bytes, offset, length) ->
                  found.accept(order, new String(bytes, offset, length, UTF_8)));
    }
    pass.spool()
        .forEach(
            EventSorter.DDL,
            from,
            to,
            (order, bytes, offset, length) -> {
              LoggedStatement ddl =
                  LoggedStatement.unpack(new String(bytes, offset, length, UTF_8));
              Stream.concat(Stream.of(table), causes.stream().map(Cascades.Cause::table))
                  .filter(ddl::mayChange)
                  .filter(
                      name -> {
                        LoggedTable then =
                            name.equals(table) ? definition : LoggedTable.of(List.of());
                        return apply(ddl, order, name, then)
                            .filter(change -> change.isNeutral(then))
                            .isEmpty();
                      })
                  .findFirst()
                  .ifPresent(
                      name ->
                          found.accept(
                              order,
                              "the log holds "
                                  + (ddl.verb().matches("[AI].*") ? "an " : "a ")
                                  + ddl.verb()
                                  + " of "
                                  + name.table()));
            });
    AtomicReference<Optional<String>> mismatch = new AtomicReference<>(Optional.empty());
    forEachEvent(
        from,
        to,
        (order, head, map, newMap, rows) -> {
          if (newMap) {
            mismatch.set(map.mismatch(definition));
          }
          requireNonNull(mismatch.get()).ifPresent(cause -> found.accept(order, cause));
        });
    return ends.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new ChangeLog.Gaps(
                new ChangeLog.Gap(ends.firstKey(), ends.firstEntry().getValue()),
                new ChangeLog.Gap(ends.lastKey(), ends.lastEntry().getValue())));
  }

  private Optional<Alteration> apply(
      LoggedStatement statement, long order, SourceMetadata.Name name, LoggedTable definition) {
    if (server.alterMayLoseCascades(name)) {
      return Optional.empty();
    }
    return statement.isOfStorage()
        ? Optional.of(Alteration.keeping(order, definition, List.of(), Alteration.Loss.NONE))
        : Optional.ofNullable(statement.ddl())
            .flatMap(
                ddl ->
                    ddl.apply(
                        order,
                        definition,
                        named -> server.name(named.database(), named.table()).equals(name)));
  }

  @Override
  public List<Alteration> alterations(LoggedTable start, long from, long to) throws IOException {
    List<Alteration> found = new ArrayList<>();
    AtomicBoolean understood = new AtomicBoolean(true);
    pass.spool()
        .forEach(
            EventSorter.DDL,
            from,
            to,
            (order, bytes, offset, length) -> {
              LoggedStatement ddl =
                  LoggedStatement.unpack(new String(bytes, offset, length, UTF_8));
              if (understood.get() && ddl.mayChange(table)) {
                apply(
                        ddl,
                        order,
                        table,
                        found.isEmpty() ? start : found.get(found.size() - 1).after())
                    .ifPresentOrElse(found::add, () -> understood.set(false));
              }
            });
    return found;
  }

  @Override
  public ChangeLog.Range of(LoggedTable.Ancestor ancestor) {
    return new BinlogRange(
        database, server, pass, server.name(ancestor.database(), ancestor.table()), start);
  }

  @Override
  public ValueLosses read(
      ChangeLog.Decoding decoding, long from, long to, ChangeLog.Listener listener)
      throws IOException {
    RowsDecoder decoder = new RowsDecoder(database, decoding, listener);
    forEachEvent(
        from,
        to,
        (order, head, map, newMap, rows) -> {
          if (newMap) {
            decoder.describe(map, server.spelling());
          }
          decoder.add(order, head, rows);
        });
    return decoder.finish();
  }

  @Override
  public String nameOf(long transaction) {
    return pass.nameOf(transaction);
  }

  @Override
  public boolean hasRows(long from, long to) throws IOException {
    AtomicBoolean found = new AtomicBoolean();
    pass.spool()
        .forEach(
            EventSorter.rowsOf(table), from, to, (order, bytes, offset, length) -> found.set(true));
    return found.get();
  }

  private void forEachEvent(long from, long to, RowsVisitor visitor) throws IOException {
    pass.spool()
        .forEach(
            EventSorter.rowsOf(table),
            from,
            to,
            new Spool.Visitor() {
              private byte[] description = {};
              private @Nullable TableMap map;

              @Override
              public void visit(long order, byte[] bytes, int offset, int length)
                  throws IOException {
                ByteBuffer fields = ByteBuffer.wrap(bytes, offset, length);
                RowsDecoder.Head head =
                    new RowsDecoder.Head(fields.get(), fields.get(), fields.getInt());
                int at = offset + EventSorter.ROWS_HEAD_BYTES;
                int end = at + fields.getInt();
                boolean newMap = !Arrays.equals(bytes, at, end, description, 0, description.length);
                if (newMap) {
                  description = Arrays.copyOfRange(bytes, at, end);
                  map = new TableMap(new EventBytes(bytes, at, end - at));
                }
                visitor.visit(
                    order,
                    head,
                    requireNonNull(map),
                    newMap,
                    new EventBytes(bytes, end, offset + length - end));
              }
            });
  }
}
