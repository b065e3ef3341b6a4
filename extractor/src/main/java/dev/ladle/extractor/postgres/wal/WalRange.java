package dev.ladle.extractor.postgres.wal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.ladle.common.model.LoggedTable;
import dev.ladle.extractor.log.Alteration;
import dev.ladle.extractor.log.ChangeLog;
import dev.ladle.extractor.postgres.types.PostgresText;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.ValueLosses;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One table's part of a pass. The log holds no DDL, so that is worked out from the catalog, and
 * placed just after the last row that has the former columns.
 */
final class WalRange implements ChangeLog.Range {
  private final WalServer server;
  private final WalPass pass;
  private final Relation table;
  private final long start;

  /** The catalog, read after the log's end was. */
  private @Nullable LoggedTable present;

  private long describedAt;

  WalRange(WalServer server, WalPass pass, Relation table, long start) {
    this.server = server;
    this.pass = pass;
    this.table = table;
    this.start = start;
  }

  private LoggedTable present() {
    if (present == null || describedAt != end().order()) {
      describedAt = end().order();
      present = new WalCatalog(pass.slot()).describe(table.database(), table.name());
    }
    return present;
  }

  private String oid() {
    return present().trait(WalCatalog.OID);
  }

  @Override
  public long start() {
    return start;
  }

  @Override
  public Instant completeFrom() {
    return end().position().at();
  }

  @Override
  public void advance() throws IOException {
    pass.advance();
  }

  @Override
  public ChangeLog.Cut end() {
    return pass.end();
  }

  @Override
  public ChangeLog.Cut cut(Instant moment) throws IOException {
    return pass.cut(moment);
  }

  private NavigableMap<Long, List<String>> truncates(long from, long to) throws IOException {
    NavigableMap<Long, List<String>> found = new TreeMap<>();
    pass.spool()
        .forEach(
            WalPass.truncatesOf(oid()),
            from,
            to,
            (order, bytes, offset, length) ->
                found.put(order, List.of(new String(bytes, offset, length, UTF_8).split(",", -1))));
    return found;
  }

  private static Map<String, LoggedTable.LoggedColumn> byNumber(LoggedTable table) {
    return table.columns().stream()
        .collect(toMap(column -> column.trait(WalCatalog.NUMBER), column -> column));
  }

  /** Returns what the catalog shows to have been done to the rows since, and the log does not. */
  private Optional<String> unlogged(LoggedTable then, long from) throws IOException {
    LoggedTable now = present();
    if (!then.trait(WalCatalog.IDENTITY).equals(now.trait(WalCatalog.IDENTITY))) {
      return Optional.of("the table was swapped, or its publication has changed");
    }
    Map<String, LoggedTable.LoggedColumn> old = byNumber(then);
    for (LoggedTable.LoggedColumn column : now.columns()) {
      LoggedTable.LoggedColumn was = old.get(column.trait(WalCatalog.NUMBER));
      if (then.columns().stream()
              .anyMatch(other -> other.name().equals(column.name()) && !other.equals(was))
          || (was == null
              ? column.is(LoggedTable.LoggedColumn.GENERATED)
              : !was.trait(WalCatalog.DEFINITION).equals(column.trait(WalCatalog.DEFINITION)))) {
        return Optional.of(
            "column "
                + column.name()
                + " was replaced, or the expression or the labels behind it changed");
      }
    }
    // The log names a column, and does not number it.
    int known = Integer.parseInt(then.trait(WalCatalog.LAST_NUMBER));
    long added = numbers(now).filter(number -> number > known).count();
    if (added > 0 && added < Integer.parseInt(now.trait(WalCatalog.LAST_NUMBER)) - known) {
      return Optional.of("a column came and went, and a new one may have its name");
    }
    Map<String, WalCatalog.Leaf> before = WalCatalog.leaves(then);
    Map<String, WalCatalog.Leaf> after = WalCatalog.leaves(now);
    Set<String> truncated =
        truncates(from, Long.MAX_VALUE).values().stream().flatMap(List::stream).collect(toSet());
    for (Map.Entry<String, WalCatalog.Leaf> leaf : before.entrySet()) {
      WalCatalog.Leaf later = after.get(leaf.getKey());
      if (later == null || !later.links().equals(leaf.getValue().links())) {
        return Optional.of("a partition was detached or dropped");
      }
      // An ALTER that rewrites rows gives the same new file as a TRUNCATE, but renews a column too.
      if (!later.equals(leaf.getValue())
          && !(truncated.contains(leaf.getKey()) && versions(then).equals(versions(now)))) {
        return Optional.of("the table was rewritten, as by an ALTER or VACUUM FULL");
      }
    }
    return after.keySet().stream()
        .filter(leaf -> !before.containsKey(leaf) && !new WalCatalog(pass.slot()).beganEmpty(leaf))
        .findFirst()
        .map(leaf -> "a partition was attached that may have had rows");
  }

  private static IntStream numbers(LoggedTable table) {
    return byNumber(table).keySet().stream().mapToInt(Integer::parseInt);
  }

  private static List<String> versions(LoggedTable table) {
    return table.columns().stream().map(column -> column.trait(WalCatalog.VERSION)).toList();
  }

  @Override
  public Optional<ChangeLog.Gaps> gaps(LoggedTable definition, long from, long to)
      throws IOException {
    NavigableMap<Long, String> found = new TreeMap<>();
    unlogged(definition, from).ifPresent(cause -> found.put(from, cause));
    truncates(from, to)
        .keySet()
        .forEach(order -> found.put(order, "the log holds a TRUNCATE of " + table.name()));
    Map<Integer, Boolean> fitting = new HashMap<>();
    forEachLayout(
        from,
        to,
        (order, layout) -> {
          if (!fitting.computeIfAbsent(layout, number -> pass.layout(number).fits(definition))) {
            found.put(order, "the log's rows have columns that the table had only for a while");
            if (found.size() > 2) {
              found.remove(found.higherKey(found.firstKey()));
            }
          }
        });
    return found.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new ChangeLog.Gaps(
                new ChangeLog.Gap(found.firstKey(), found.firstEntry().getValue()),
                new ChangeLog.Gap(found.lastKey(), found.lastEntry().getValue())));
  }

  private void forEachLayout(long from, long to, BiConsumer<Long, Integer> visitor)
      throws IOException {
    pass.spool()
        .forEach(
            WalPass.rowsOf(oid()),
            from,
            to,
            (order, bytes, offset, length) ->
                visitor.accept(order, WalRows.layoutOf(bytes, offset)));
  }

  @Override
  public List<Alteration> alterations(LoggedTable first, long from, long to) throws IOException {
    if (unlogged(first, from).isPresent()) {
      return List.of();
    }
    LoggedTable now = present();
    NavigableMap<Long, LoggedTable> steps = new TreeMap<>();
    Map<String, LoggedTable.LoggedColumn> latest = byNumber(now);
    // What has been accounted for is not looked at again.
    LoggedTable renewed =
        now.withColumns(
            first.columns().stream()
                .map(
                    column -> {
                      LoggedTable.LoggedColumn later = latest.get(column.trait(WalCatalog.NUMBER));
                      return later != null
                              && later.name().equals(column.name())
                              && later
                                  .trait(WalCatalog.LOGGED_TYPE)
                                  .equals(column.trait(WalCatalog.LOGGED_TYPE))
                          ? later
                          : column;
                    })
                .toList());
    steps.put(from, renewed);
    long[] next = {from};
    Set<Integer> fitting = new HashSet<>();
    forEachLayout(
        from,
        Long.MAX_VALUE,
        (order, layout) -> {
          LoggedTable current = steps.lastEntry().getValue();
          if (fitting.add(layout) && !pass.layout(layout).fits(current)) {
            between(current, now, pass.layout(layout)).ifPresent(then -> steps.put(next[0], then));
            fitting.clear();
            fitting.add(layout);
          }
          next[0] = order + 1;
        });
    if (!steps.lastEntry().getValue().equals(now)) {
      steps.put(next[0], now);
    }
    NavigableMap<Long, List<String>> truncates = truncates(from, to);
    List<Alteration> found = new ArrayList<>();
    LoggedTable current = first;
    for (long order :
        Stream.concat(steps.headMap(to).keySet().stream(), truncates.keySet().stream())
            .sorted()
            .toList()) {
      List<String> emptied = truncates.get(order);
      if (emptied != null) {
        found.add(
            Alteration.keeping(
                order,
                current,
                List.of(),
                emptied.containsAll(WalCatalog.leaves(now).keySet())
                    ? Alteration.Loss.ALL
                    : Alteration.Loss.SOME));
      } else if (!current.equals(steps.get(order))) {
        found.add(step(order, current, requireNonNull(steps.get(order))));
        current = found.get(found.size() - 1).after();
      }
    }
    return found;
  }

  /**
   * Returns the table as it was when rows had this layout, if each column is as it was before or as
   * it is now.
   */
  private static Optional<LoggedTable> between(LoggedTable before, LoggedTable now, Layout layout) {
    Map<Integer, LoggedTable.LoggedColumn> columns = new TreeMap<>();
    Stream.concat(before.columns().stream(), now.columns().stream())
        .filter(
            column -> column.is(LoggedTable.LoggedColumn.GENERATED) || layout.placeOf(column) >= 0)
        .forEach(column -> columns.put(Integer.valueOf(column.trait(WalCatalog.NUMBER)), column));
    // A column that is older than one of those was there too, if under another name.
    int newest = columns.keySet().stream().max(Comparator.naturalOrder()).orElse(0);
    return Optional.of(now.withColumns(List.copyOf(columns.values())))
        .filter(layout::fits)
        .filter(
            then ->
                numbers(now).allMatch(number -> number > newest || columns.containsKey(number)));
  }

  private static Alteration step(long order, LoggedTable before, LoggedTable after) {
    Map<String, LoggedTable.LoggedColumn> old = byNumber(before);
    Map<String, String> origins = new HashMap<>();
    Map<String, Alteration.Fill> fills = new HashMap<>();
    for (LoggedTable.LoggedColumn column : after.columns()) {
      LoggedTable.LoggedColumn was = old.get(column.trait(WalCatalog.NUMBER));
      if (was != null) {
        origins.put(column.name(), was.name());
      } else if (column.is(WalCatalog.MISSING)) {
        fills.put(
            column.name(),
            new Alteration.Fill(
                "CAST("
                    + PostgresText.literal(column.trait(WalCatalog.MISSING))
                    + " AS "
                    + column.trait(WalCatalog.CAST)
                    + ")",
                column.type()));
      }
    }
    return new Alteration(order, after, origins, fills, List.of(), Alteration.Loss.NONE);
  }

  @Override
  public ChangeLog.Range of(LoggedTable.Ancestor ancestor) {
    throw new IllegalStateException("PostgreSQL logs its cascades, so no table has ancestors");
  }

  @Override
  public boolean hasRows(long from, long to) throws IOException {
    AtomicBoolean found = new AtomicBoolean();
    forEachLayout(from, to, (order, layout) -> found.set(true));
    return found.get();
  }

  /** A listener knows a transaction by the place of its commit. */
  @Override
  public String nameOf(long transaction) {
    return Long.toHexString(transaction);
  }

  @Override
  public ValueLosses read(
      ChangeLog.Decoding decoding, long from, long to, ChangeLog.Listener listener)
      throws IOException {
    WalRows rows = new WalRows(server, decoding, pass::layout, listener);
    pass.spool()
        .forEach(
            WalPass.rowsOf(oid()),
            from,
            to,
            (order, bytes, offset, length) -> rows.add(ByteBuffer.wrap(bytes, offset, length)));
    return rows.finish();
  }
}
