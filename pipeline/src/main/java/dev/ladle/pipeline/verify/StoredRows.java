package dev.ladle.pipeline.verify;

import dev.ladle.common.model.MergeRules;
import dev.ladle.common.rows.Batch;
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
import java.util.stream.Stream;

/** A snapshot's rows in key order, shard by shard. */
final class StoredRows {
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

  private final ComparedColumns columns;
  private final MergeRules rules;
  private final Map<String, Integer> shards = new HashMap<>();
  private final SortedInput sorted;

  StoredRows(MergeBase snapshot, ComparedColumns columns, ScratchSpace scratch) throws IOException {
    this.columns = columns;
    this.rules = snapshot.rules();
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
    sorted =
        scratch.sort(
            snapshot.data(),
            ordering(
                schema,
                new Ordering.Conflict(
                    " in "
                        + snapshot.data().directory()
                        + ". Make it afresh with ladle sync --full.",
                    null)));
  }

  private StoredRows(StoredRows all, KeyRange range) {
    columns = all.columns;
    rules = all.rules;
    shards.putAll(all.shards);
    sorted = all.sorted.within(range);
  }

  /** Returns the row groups that have keys of this range, and so some other rows too. */
  StoredRows near(KeyRange range) {
    return new StoredRows(this, range);
  }

  Schema key() {
    return sorted.ordering().key().schema();
  }

  /** Puts other rows in step with these: with history, they stand where the current versions do. */
  Ordering ordering(Schema schema, Ordering.Conflict conflict) {
    if (rules.history() == null) {
      return Ordering.unique(schema, columns.key(), conflict);
    }
    Constant current = History.of(columns.schema(), rules.history()).current();
    return new Ordering(
        Projection.union(schema, columns.select(List.of(History.VALID_TO)), "the snapshot"),
        Stream.concat(columns.key().stream(), Stream.of(History.VALID_TO)).toList(),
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

  /** Ranges for threads to share. */
  List<KeyRange> ranges(MemoryBudget memory) {
    return KeyRanges.plan(sorted, List.of(), MergeSizing.of(memory));
  }

  void scan(KeyRange range, Visitor visitor) throws IOException {
    scan(sorted, range, this::states, visitor);
  }

  /** Scans the keys alone, which are cheap to decode, and treats every row as live. */
  void scanKeys(Visitor visitor) throws IOException {
    Ordering keys =
        Ordering.unique(sorted.ordering().key().schema(), sorted.ordering().keyColumns());
    scan(
        sorted.runs().stream().anyMatch(SortedRun::spilled)
            ? sorted
            : new SortedInput(keys, sorted.runs(), sorted.rows()),
        KeyRange.ALL,
        rows -> row -> State.LIVE,
        visitor);
  }

  private void scan(
      SortedInput input,
      KeyRange range,
      Function<Batch, IntFunction<State>> states,
      Visitor visitor)
      throws IOException {
    boolean sharded = columns.table().source().shardColumn() != null;
    try (SortedReader batches = input.within(range).batches(range)) {
      for (LazyBatch batch = batches.next(); batch != null; batch = batches.next()) {
        Batch rows = batch.rows();
        Batch keys = input.ordering().key().of(rows);
        Vector names = keys.column(0);
        for (int from = 0; from < rows.size(); ) {
          int to = sharded ? from + 1 : rows.size();
          while (to < rows.size() && names.same(to, names, from)) {
            to++;
          }
          int shard =
              sharded ? shards.getOrDefault(ValuePrinter.show(names, from), UNKNOWN_SHARD) : 0;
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
