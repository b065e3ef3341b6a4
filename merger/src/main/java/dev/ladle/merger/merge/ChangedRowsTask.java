package dev.ladle.merger.merge;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.Key;
import dev.ladle.common.rows.Projection;
import dev.ladle.common.run.Closer;
import dev.ladle.common.run.Engine;
import dev.ladle.common.run.Tasks;
import dev.ladle.common.storage.Location;
import dev.ladle.formats.RowGroup;
import dev.ladle.formats.dataset.DataFile;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.PartSpec;
import dev.ladle.formats.dataset.PartWriter;
import dev.ladle.formats.dataset.SharedFile;
import dev.ladle.merger.sort.Cursor;
import dev.ladle.merger.sort.KeyRange;
import dev.ladle.merger.sort.SortedInput;
import java.io.Closeable;
import java.io.IOException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds the rows of one shared file that a merge changes, and decodes no row group that cannot hold
 * one.
 *
 * @param data has just that file
 */
record ChangedRowsTask(MergePlan plan, Dataset data, List<SortedInput> inputs, Location scratch)
    implements Engine.Task<ChangedRowsTask.Result> {
  /**
   * @param rest the file, with those rows deleted
   * @param changed those rows, as they were
   * @param unchangedKeys the keys that an input has, and whose rows stay as they are
   */
  record Result(DataFile rest, @Nullable DataFile changed, @Nullable DataFile unchangedKeys) {
    /** Writes all the positions that are now {@code deleted}, if any row has changed. */
    static Result of(
        DataFile file, BitSet deleted, Location deletes, Collector changed, Collector unchanged)
        throws IOException {
      SharedFile shared = requireNonNull(file.shared());
      DataFile part = changed.finish();
      return new Result(
          new DataFile(
              file.name(),
              file.bytes(),
              shared.storedRows() - deleted.cardinality(),
              part == null ? shared : shared.withDeleted(deleted, deletes)),
          part,
          unchanged.finish());
    }
  }

  /** True if the rules can change a row whose key no input has. */
  static boolean visitsEveryRow(MergePlan plan) {
    return new RowResolver(plan).changesUnmatched() || !new ChangeLabels(plan).isEmpty();
  }

  static PartSpec rowsSpec(MergePlan plan, Location scratch) {
    return new PartSpec(scratch, plan.format(), plan.schema(), plan.fileKey());
  }

  static PartSpec keysSpec(MergePlan plan, Location scratch) {
    return new PartSpec(
        scratch,
        plan.format(),
        new Key(plan.schema(), plan.spec().key()).schema(),
        plan.spec().key());
  }

  @Override
  public Result run(Engine.Attempt attempt) throws IOException {
    DataFile file = data.files().get(0);
    SharedFile shared = requireNonNull(file.shared());
    String name = attempt.fileName("." + file.name());
    BitSet deleted = shared.deleted();
    Key key = new Key(plan.schema(), plan.fileKey());
    Key ownKey = new Key(plan.schema(), plan.spec().key());
    Projection projection = new Projection(shared.columns(), plan.schema());
    Probe probe = new Probe(plan, key);
    SparseProbe sparse = SparseProbe.suits(plan, inputs, file) ? new SparseProbe(plan, key) : null;
    try (Closer closer = new Closer()) {
      List<RowGroup> groups = closer.add(data.openGroups(file)).groups();
      KeyRange range = new KeyRange(groups.get(0).keyBounds(key.schema()), null);
      List<Cursor> cursors = new ArrayList<>();
      for (SortedInput input : inputs) {
        cursors.add(closer.add(input.within(range).cursor(range)));
      }
      InputCursor changes = new InputCursor(cursors);
      Collector changed = closer.add(new Collector(rowsSpec(plan, scratch), name + "-rows"));
      Collector unchanged = closer.add(new Collector(keysSpec(plan, scratch), name + "-keys"));
      int first = 0;
      for (RowGroup group : groups) {
        Tasks.checkNotStopped();
        BitSet gone = deleted.get(first, first + group.rows());
        if (probe.mayChange(group.keyBounds(key.schema()), changes)) {
          BitSet found;
          if (sparse != null) {
            SparseProbe.Matches matches =
                sparse.find(
                    column -> projection.column(column, group.rows(), group::decode),
                    gone,
                    changes);
            changed.add(matches.rows(), matches.changed());
            unchanged.add(ownKey.of(matches.rows()), matches.unchanged());
            found = matches.changedInGroup();
          } else {
            Batch rows = projection.apply(group.decodeAll());
            BitSet matched = new BitSet();
            found = probe.changedRows(rows, gone, changes, matched);
            matched.andNot(found);
            changed.add(rows, found);
            unchanged.add(ownKey.of(rows), matched);
          }
          int offset = first;
          found.stream().forEach(row -> deleted.set(offset + row));
        }
        first += group.rows();
        attempt.advance(group.rows() - gone.cardinality());
      }
      return Result.of(file, deleted, scratch.child(name + "-deletes"), changed, unchanged);
    }
  }

  /** Asks the merge's rules what would become of rows, and writes nothing. */
  static final class Probe {
    private final Key key;
    private final RowResolver resolver;
    private final ChangeLabels labels;
    private final @Nullable History history;
    private final boolean visitsEveryRow;

    Probe(MergePlan plan, Key key) {
      LocalDate day = plan.rules().history();
      this.key = key;
      this.resolver = new RowResolver(plan);
      this.labels = new ChangeLabels(plan);
      this.history = day == null ? null : History.of(plan.schema(), day);
      this.visitsEveryRow = visitsEveryRow(plan);
    }

    boolean mayChange(Batch bounds, InputCursor changes) throws IOException {
      while (changes.compareTo(bounds, 0) < 0) {
        changes.advance();
      }
      return visitsEveryRow || changes.compareTo(bounds, 1) <= 0;
    }

    /** Also sets, in {@code matched}, the live rows whose keys an input has. */
    BitSet changedRows(Batch rows, BitSet deleted, InputCursor changes, BitSet matched)
        throws IOException {
      BitSet changed = new BitSet();
      Batch keys = key.of(rows);
      for (int row = 0; changes.compareTo(keys, keys.size() - 1) <= 0; changes.advance()) {
        row = changes.findIn(keys, row);
        if (changes.compareTo(keys, row) == 0 && !deleted.get(row)) {
          matched.set(row);
          changed.set(row, changes(resolver.resolve(rows, row, changes), rows, row));
        }
      }
      for (int row = 0; visitsEveryRow && row < rows.size(); row++) {
        if (!deleted.get(row) && !matched.get(row)) {
          boolean past = history != null && !history.isCurrent(rows, row);
          changed.set(
              row,
              changes(past ? RowOutcome.UNCHANGED : resolver.resolve(rows, row, null), rows, row));
        }
      }
      return changed;
    }

    private boolean changes(RowOutcome outcome, Batch rows, int row) {
      return outcome.changesRow() || labels.relabels(outcome, rows, row);
    }
  }

  /** Writes chosen rows, and makes no file if there are none. */
  static final class Collector implements Closeable {
    private final PartSpec spec;
    private final String name;
    private @Nullable PartWriter out;

    Collector(PartSpec spec, String name) {
      this.spec = spec;
      this.name = name;
    }

    void add(Batch rows, BitSet chosen) throws IOException {
      for (int from = chosen.nextSetBit(0), to; from >= 0; from = chosen.nextSetBit(to)) {
        to = chosen.nextClearBit(from);
        if (out == null) {
          out = new PartWriter(spec, name);
        }
        out.append(rows, from, to);
        out.endOfBatch();
      }
    }

    @Nullable DataFile finish() throws IOException {
      return out == null ? null : out.finish().file();
    }

    @Override
    public void close() throws IOException {
      if (out != null) {
        out.close();
      }
    }
  }
}
