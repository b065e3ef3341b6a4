package dev.ladle.pipeline.verify;

import dev.ladle.common.model.MergeRules;
import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.Key;
import dev.ladle.common.rows.Projection;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.rows.ValuePrinter;
import dev.ladle.common.rows.Vector;
import dev.ladle.common.run.MemoryBudget;
import dev.ladle.formats.dataset.MergeBase;
import dev.ladle.merger.edit.Constant;
import dev.ladle.merger.edit.LazyBatch;
import dev.ladle.merger.edit.RowView;
import dev.ladle.merger.merge.DeleteMarks;
import dev.ladle.merger.merge.History;
import dev.ladle.merger.sort.KeyRange;
import dev.ladle.merger.sort.KeyRanges;
import dev.ladle.merger.sort.MergeSizing;
import dev.ladle.merger.sort.Ordering;
import dev.ladle.merger.sort.SortedInput;
import dev.ladle.merger.sort.SortedReader;
import dev.ladle.merger.sort.SortedRun;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A snapshot's rows in key order, shard by shard.
 *
 * @param shards each one's position in the table, by name; null unless the table is sharded
 */
record StoredRows(
    MergeRules rules,
    List<String> keyColumns,
    @Nullable Map<String, Integer> shards,
    SortedInput sorted) {
  /** Each task carries every border between buckets. */
  private static final int MOST_RANGES = 128;

  static final int UNKNOWN_SHARD = -1;

  /** What a stored row stands for. */
  enum State {
    LIVE,
    MARKED,
    PAST
  }

  /** Consecutive rows of one shard, by its position in the table. */
  record ShardBatch(
      int shard, Batch rows, Batch keys, int from, int to, IntFunction<State> states) {}

  interface Visitor {
    void visit(ShardBatch batch) throws IOException;
  }

  static StoredRows of(MergeBase snapshot, ComparedColumns columns, ScratchSpace scratch)
      throws IOException {
    MergeRules rules = snapshot.rules();
    Map<String, Integer> shards = new HashMap<>();
    columns
        .table()
        .shards()
        .forEach(shard -> shards.put(String.valueOf(shard.name()), shards.size()));
    Set<String> needed = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    needed.addAll(columns.compared());
    needed.addAll(rules.addedColumns());
    needed.addAll(rules.marks().keySet());
    Stream.ofNullable(rules.changeColumn()).forEach(needed::add);
    if (rules.history() != null) {
      needed.addAll(List.of(History.VALID_FROM, History.VALID_TO));
    }
    Schema schema =
        columns.select(columns.schema().names().stream().filter(needed::contains).toList());
    SortedInput sorted =
        scratch.sort(
            snapshot.data(),
            ordering(
                rules,
                columns.key(),
                schema,
                schema,
                new Ordering.Conflict(
                    " in "
                        + snapshot.data().directory()
                        + ". Make it afresh with ladle sync --full.",
                    null)));
    return new StoredRows(
        rules,
        columns.key(),
        columns.table().source().shardColumn() == null ? null : shards,
        sorted);
  }

  /** Returns the row groups that have keys of this range, and so some other rows too. */
  StoredRows near(KeyRange range) {
    return new StoredRows(rules, keyColumns, shards, sorted.within(range));
  }

  Schema key() {
    return sorted.ordering().key().schema();
  }

  /** Puts other rows in step with these: with history, they stand where the current versions do. */
  Ordering ordering(Schema schema, Ordering.Conflict conflict) {
    return ordering(rules, keyColumns, schema(), schema, conflict);
  }

  private static Ordering ordering(
      MergeRules rules,
      List<String> key,
      Schema stored,
      Schema schema,
      Ordering.Conflict conflict) {
    if (rules.history() == null) {
      return Ordering.unique(schema, key, conflict);
    }
    Constant current = History.of(stored, rules.history()).current();
    return new Ordering(
        Projection.union(
            schema, new Key(stored, List.of(History.VALID_TO)).schema(), "the snapshot"),
        Stream.concat(key.stream(), Stream.of(History.VALID_TO)).toList(),
        Map.of(History.VALID_TO, ValuePrinter.show(current.value(), 0)),
        null,
        conflict,
        Ordering.Repeats.COLLAPSED);
  }

  Schema schema() {
    return sorted.ordering().schema();
  }

  long rows() {
    return sorted.rows();
  }

  /** Returns ranges for tasks to share, of these rows and of the others. */
  List<KeyRange> ranges(List<SortedInput> others, MemoryBudget memory) {
    List<KeyRange> all = KeyRanges.plan(sorted, others, MergeSizing.of(memory));
    int step = (all.size() - 1) / MOST_RANGES + 1;
    return IntStream.iterate(0, first -> first < all.size(), first -> first + step)
        .mapToObj(
            first ->
                new KeyRange(
                    all.get(first).from(), all.get(Math.min(all.size(), first + step) - 1).to()))
        .toList();
  }

  void scan(KeyRange range, Visitor visitor) throws IOException {
    scan(sorted, range, this::states, visitor);
  }

  /** Scans the keys alone, which are cheap to decode, and treats every row as live. */
  void scanKeys(KeyRange range, Visitor visitor) throws IOException {
    Ordering keys =
        Ordering.unique(sorted.ordering().key().schema(), sorted.ordering().keyColumns());
    scan(
        sorted.runs().stream().anyMatch(SortedRun::spilled)
            ? sorted
            : new SortedInput(keys, sorted.runs(), sorted.rows()),
        range,
        rows -> row -> State.LIVE,
        visitor);
  }

  private void scan(
      SortedInput input,
      KeyRange range,
      Function<Batch, IntFunction<State>> states,
      Visitor visitor)
      throws IOException {

    try (SortedReader batches = input.within(range).batches(range)) {
      for (LazyBatch batch = batches.next(); batch != null; batch = batches.next()) {
        Batch rows = batch.rows();
        Batch keys = input.ordering().key().of(rows);
        Vector names = keys.column(0);
        for (int from = 0; from < rows.size(); ) {
          int to = shards != null ? from + 1 : rows.size();
          while (to < rows.size() && names.same(to, names, from)) {
            to++;
          }
          int shard =
              shards != null
                  ? shards.getOrDefault(ValuePrinter.show(names, from), UNKNOWN_SHARD)
                  : 0;
          visitor.visit(new ShardBatch(shard, rows, keys, from, to, states.apply(rows)));
          from = to;
        }
      }
    }
  }

  private IntFunction<State> states(Batch rows) {
    History history = rules.history() == null ? null : History.of(rows.schema(), rules.history());
    DeleteMarks marks = rules.marksRows() ? new DeleteMarks(rows.schema(), rules) : null;
    if (history == null && marks == null) {
      return row -> State.LIVE;
    }
    RowView draft = new RowView(rows.schema());
    return row -> {
      if (history != null && !history.isCurrent(rows, row)) {
        return State.PAST;
      }
      if (marks == null) {
        return State.LIVE;
      }
      draft.pointAt(rows, row);
      return marks.isMarked(draft) ? State.MARKED : State.LIVE;
    };
  }
}
