package dev.ladle.pipeline.feed.log;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toCollection;

import dev.ladle.common.model.LoggedTable;
import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.BatchLimit;
import dev.ladle.common.rows.Decimals;
import dev.ladle.common.rows.Key;
import dev.ladle.common.rows.Projection;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.rows.Vector;
import dev.ladle.common.run.Tasks;
import dev.ladle.extractor.log.ChangeLog;
import dev.ladle.extractor.log.ReloadNeededException;
import dev.ladle.extractor.schema.ValueLosses;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.Workspace;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Does to one table's rows what MySQL did without logging it. It keeps in memory only the rows that
 * refer to a parent which changed, and puts their changes between the logged ones in the order in
 * which they happened.
 */
final class Cascade extends ParentChanges.Timed {
  private static final long MOST_BYTES = 64 << 20;

  /** One foreign key, the values of it that may be hit, and the rows that have each. */
  @SuppressWarnings("ArrayRecordComponent") // No two are compared.
  private record Link(
      LoggedTable.ForeignKey key,
      int[] columns,
      Set<List<@Nullable Long>> watched,
      Map<List<@Nullable Long>, List<Integer>> rows) {}

  private final Schema schema;
  private final Key key;
  private final ParentChanges parents;
  private final ChangeLog.Listener out;
  private final Deque<ParentChanges.Change> pending;
  private final List<Link> links;
  private final Map<ParentChanges.Referenced, int[]> referenced = new HashMap<>();
  private final Batch pool;
  private final BitSet live = new BitSet();
  private final Map<List<String>, Integer> byKey = new HashMap<>();
  private final Batch waiting;
  private final BitSet absent = new BitSet();

  /** The first rows of the pool, which may be ones that the source has lost. */
  private int doubtful;

  /**
   * {@code stored} gives a column's name in the schema, and {@code table} is the name by which
   * foreign keys know this one.
   */
  Cascade(
      String table,
      Schema schema,
      List<String> key,
      List<LoggedTable.ForeignKey> keys,
      UnaryOperator<String> stored,
      ParentChanges parents,
      ChangeLog.Listener out) {
    this.schema = schema;
    this.key = new Key(schema, key);
    this.parents = parents;
    this.out = out;
    Function<List<String>, int[]> places =
        names -> names.stream().map(stored).mapToInt(schema::indexOf).toArray();
    pending = new ArrayDeque<>(parents.reaching(keys));
    links =
        keys.stream()
            .map(
                each ->
                    new Link(
                        each,
                        places.apply(each.columns()),
                        pending.stream()
                            .filter(
                                change ->
                                    ParentChanges.action(each, change) != LoggedTable.Action.NONE)
                            .map(ParentChanges.Change::old)
                            .collect(toCollection(HashSet::new)),
                        new HashMap<>()))
            .toList();
    parents
        .referencedIn(table)
        .forEach(columns -> referenced.put(columns, places.apply(columns.columns())));
    pool = new Batch(schema);
    waiting = new Batch(schema);
  }

  /** {@code logged} delivers the table's own changes, as often as it is asked. */
  ValueLosses run(OldRows old, Tasks.Work<ChangeLog.Listener, ValueLosses> logged, Workspace files)
      throws IOException {
    if (pending.isEmpty()) {
      return logged.run(out);
    }
    if (old.loaded() && pending.stream().anyMatch(change -> change.now() != null)) {
      throw new ReloadNeededException("a parent's key changed during the load");
    }
    Dataset rows = old.in(schema, files);
    Projection shown = new Projection(rows.schema(), schema);
    // In a tree, each row that is hit can hit its own children.
    for (long known = 0;
        known < watched()
            && links.stream()
                .anyMatch(
                    link -> referenced.containsKey(ParentChanges.Referenced.by(link.key))); ) {
      known = watched();
      rows.forEach(batch -> watchChildren(shown.apply(batch)));
      logged.run((batch, gone) -> watchChildren(batch));
    }
    rows.forEach(
        stored -> {
          Batch batch = shown.apply(stored);
          for (int row = 0; row < batch.size(); row++) {
            remember(batch, row);
          }
        });
    doubtful = old.keepsDeleted() ? pool.size() : 0;
    ValueLosses losses = logged.run(this);
    while (!pending.isEmpty()) {
      apply(pending.remove());
    }
    flush();
    return losses;
  }

  private long watched() {
    return links.stream().mapToLong(link -> link.watched.size()).sum();
  }

  private boolean mayBeHit(Batch rows, int row) {
    for (Link link : links) {
      if (!link.watched.isEmpty()
          && link.watched.contains(ParentChanges.values(rows, link.columns, row))) {
        return true;
      }
    }
    return false;
  }

  private void watchChildren(Batch rows) {
    for (Link link : links) {
      int[] own = referenced.get(ParentChanges.Referenced.by(link.key));
      for (int row = 0; own != null && row < rows.size(); row++) {
        if (mayBeHit(rows, row)) {
          checkRoom(
              !link.watched.add(ParentChanges.values(rows, own, row))
                  || link.watched.size() <= ParentChanges.MOST);
        }
      }
    }
  }

  private static void checkRoom(boolean enough) {
    if (!enough) {
      throw new ReloadNeededException("a cascade reached more rows than are followed in memory");
    }
  }

  private void remember(Batch rows, int row) {
    if (mayBeHit(rows, row)) {
      int place = pool.size();
      pool.addRow(rows, row);
      checkRoom(pool.memoryBytes() + 300L * place <= MOST_BYTES);
      live.set(place);
      byKey.put(OldRows.keyOf(key.of(rows), row), place);
      links.forEach(
          link ->
              link.rows
                  .computeIfAbsent(
                      ParentChanges.values(rows, link.columns, row), none -> new ArrayList<>(1))
                  .add(place));
    }
  }

  @Override
  void changed(Batch rows, int row, boolean gone, Origin origin) throws IOException {
    while (!pending.isEmpty() && pending.element().when().compareTo(origin.when()) < 0) {
      apply(pending.remove());
    }
    emit(rows, row, gone);
  }

  private void emit(Batch rows, int row, boolean gone) throws IOException {
    Integer replaced = byKey.isEmpty() ? null : byKey.remove(OldRows.keyOf(key.of(rows), row));
    if (replaced != null) {
      live.clear(replaced);
    }
    absent.set(waiting.size(), gone);
    waiting.addRow(rows, row);
    if (!gone) {
      remember(rows, row);
    }
    if (waiting.size() >= BatchLimit.STEP.rows() || BatchLimit.STEP.fullness(waiting) >= 1) {
      flush();
    }
  }

  private void flush() throws IOException {
    out.changed(waiting, absent);
    waiting.clear();
    absent.clear();
  }

  private void apply(ParentChanges.Change change) throws IOException {
    for (Link link : links) {
      LoggedTable.Action action = ParentChanges.action(link.key, change);
      List<Integer> hit = action == LoggedTable.Action.NONE ? null : link.rows.remove(change.old());
      for (int place : requireNonNullElse(hit, List.<Integer>of())) {
        if (live.get(place)) {
          hit(
              place,
              link,
              action == LoggedTable.Action.CASCADE
                  ? change.now()
                  : Collections.<@Nullable Long>nCopies(link.columns.length, null),
              change.when());
        }
      }
    }
  }

  /** Deletes a row if {@code values} is null, and otherwise gives it those. */
  private void hit(
      int place, Link link, @Nullable List<@Nullable Long> values, ParentChanges.When when)
      throws IOException {
    if (values != null && place < doubtful) {
      throw new ReloadNeededException(
          "a cascade changed rows, and under --deletes keep the copy does not show which of them"
              + " the source still has");
    }
    Batch old = pool.copy(place, place + 1);
    Batch now = values == null ? null : with(old, link.columns, values);
    if (now == null || key.of(old).compareRows(0, key.of(now), 0) != 0) {
      emit(old, 0, true);
    }
    if (now != null) {
      emit(now, 0, false);
    }
    for (Map.Entry<ParentChanges.Referenced, int[]> own : referenced.entrySet()) {
      ParentChanges.Change passed =
          new ParentChanges.Change(
              when,
              own.getKey(),
              ParentChanges.values(old, own.getValue(), 0),
              now == null ? null : ParentChanges.values(now, own.getValue(), 0));
      if (!passed.old().contains(null) && !passed.old().equals(passed.now())) {
        parents.add(passed);
        apply(passed);
      }
    }
  }

  private static Batch with(Batch row, int[] columns, List<@Nullable Long> values) {
    Batch changed = row.copy(0, 1);
    for (int i = 0; i < columns.length; i++) {
      Vector column = changed.column(columns[i]);
      Long value = values.get(i);
      column.clear();
      if (value == null) {
        column.addNull();
      } else if (column.type().holdsBytes()) {
        Decimals.add(column, new BigDecimal(Long.toUnsignedString(value)));
      } else {
        column.add(value);
      }
    }
    return changed;
  }
}
