package dev.ladle.verify;

import dev.ladle.edit.Block;
import dev.ladle.edit.Constant;
import dev.ladle.edit.Draft;
import dev.ladle.merge.Base;
import dev.ladle.merge.History;
import dev.ladle.merge.Marks;
import dev.ladle.partition.Provenance;
import dev.ladle.rows.Batch;
import dev.ladle.rows.Projection;
import dev.ladle.rows.Schema;
import dev.ladle.rows.ValuePrinter;
import dev.ladle.rows.Vector;
import dev.ladle.sort.BlockReader;
import dev.ladle.sort.KeyRange;
import dev.ladle.sort.KeyRanges;
import dev.ladle.sort.Ordering;
import dev.ladle.sort.Run;
import dev.ladle.sort.Sorted;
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
  record Stretch(int shard, Batch rows, Batch keys, int from, int to, IntFunction<State> states) {}

  interface Visitor {
    void visit(Stretch stretch) throws IOException;
  }

  private final Columns columns;
  private final Provenance.Merging merging;
  private final Map<String, Integer> shards = new HashMap<>();
  private final Sorted sorted;

  StoredRows(Base snapshot, Columns columns, Scratch scratch) throws IOException {
    this.columns = columns;
    this.merging = snapshot.merging();
    columns
        .table()
        .shards()
        .forEach(shard -> shards.put(String.valueOf(shard.name()), shards.size()));
    Set<String> needed = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    needed.addAll(columns.compared());
    needed.addAll(merging.addedColumns());
    needed.addAll(merging.marks().keySet());
    Stream.ofNullable(merging.changeColumn()).forEach(needed::add);
    if (merging.history() != null) {
      needed.addAll(List.of(History.VALID_FROM, History.VALID_TO));
    }
    Schema schema =
        columns.select(columns.schema().names().stream().filter(needed::contains).toList());
    sorted =
        scratch.sort(
            snapshot.data(),
            ordering(
                schema,
                " in " + snapshot.data().directory() + ". Make it afresh with ladle sync --full."));
  }

  /** Puts other rows in step with these: with history, they stand where the current versions do. */
  Ordering ordering(Schema schema, String conflict) {
    if (merging.history() == null) {
      return Ordering.unique(schema, columns.key(), conflict);
    }
    Constant current = History.of(columns.schema(), merging.history()).current();
    return new Ordering(
        Projection.union(schema, columns.select(List.of(History.VALID_TO)), "the snapshot"),
        Stream.concat(columns.key().stream(), Stream.of(History.VALID_TO)).toList(),
        Map.of(History.VALID_TO, ValuePrinter.show(current.value(), 0)),
        null,
        conflict,
        true);
  }

  Schema schema() {
    return sorted.ordering().schema();
  }

  long rows() {
    return sorted.rows();
  }

  /** Ranges for threads to share. */
  List<KeyRange> ranges() {
    return KeyRanges.plan(sorted, List.of(), Scratch.SIZING);
  }

  void scan(KeyRange range, Visitor visitor) throws IOException {
    scan(sorted, range, this::states, visitor);
  }

  /**
   * The same with the keys alone, which Parquet gives cheaply, and with every row taken as live.
   */
  void scanKeys(Visitor visitor) throws IOException {
    Ordering keys =
        Ordering.unique(sorted.ordering().key().schema(), sorted.ordering().keyColumns(), ".");
    scan(
        sorted.runs().stream().anyMatch(Run::spilled)
            ? sorted
            : new Sorted(keys, sorted.runs(), sorted.rows()),
        KeyRange.ALL,
        rows -> row -> State.LIVE,
        visitor);
  }

  private void scan(
      Sorted input, KeyRange range, Function<Batch, IntFunction<State>> states, Visitor visitor)
      throws IOException {
    boolean sharded = columns.table().source().shardColumn() != null;
    try (BlockReader blocks = input.within(range).blocks(range)) {
      for (Block block = blocks.next(); block != null; block = blocks.next()) {
        Batch rows = block.rows();
        Batch keys = input.ordering().key().of(rows);
        Vector names = keys.column(0);
        for (int from = 0; from < rows.size(); ) {
          int to = sharded ? from + 1 : rows.size();
          while (to < rows.size() && names.same(to, names, from)) {
            to++;
          }
          int shard =
              sharded ? shards.getOrDefault(ValuePrinter.show(names, from), UNKNOWN_SHARD) : 0;
          visitor.visit(new Stretch(shard, rows, keys, from, to, states.apply(rows)));
          from = to;
        }
      }
    }
  }

  private IntFunction<State> states(Batch rows) {
    History history =
        merging.history() == null ? null : History.of(rows.schema(), merging.history());
    Marks marks =
        merging.marks().isEmpty() && merging.changeColumn() == null
            ? null
            : new Marks(rows.schema(), merging);
    Draft draft = new Draft(rows.schema());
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
