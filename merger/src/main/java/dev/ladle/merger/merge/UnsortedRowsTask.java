package dev.ladle.merger.merge;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.BatchReader;
import dev.ladle.common.rows.Column;
import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.Key;
import dev.ladle.common.rows.Projection;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.rows.Vector;
import dev.ladle.common.run.Closer;
import dev.ladle.common.run.Engine;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.RunContext;
import dev.ladle.common.run.Tasks;
import dev.ladle.common.storage.Location;
import dev.ladle.formats.dataset.DataFile;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.PartSpec;
import dev.ladle.formats.dataset.PartWriter;
import dev.ladle.formats.dataset.SharedFile;
import dev.ladle.merger.edit.LazyBatch;
import dev.ladle.merger.sort.Cursor;
import dev.ladle.merger.sort.KeyRange;
import dev.ladle.merger.sort.MergeSizing;
import dev.ladle.merger.sort.Ordering;
import dev.ladle.merger.sort.SortedInput;
import dev.ladle.merger.sort.SortedReader;
import dev.ladle.merger.sort.Sorter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.PrimitiveIterator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Finds the rows of one unsorted shared file that a merge changes. Those whose keys an input has
 * are sorted, to be held against it.
 *
 * @param data has just that file
 */
record UnsortedRowsTask(MergePlan plan, Dataset data, List<SortedInput> inputs, Location scratch)
    implements Engine.Task<ChangedRowsTask.Result> {
  /** The file's keys are read once for each such share of an input's. */
  private static final long KEY_BYTES = 16 << 20;

  /** No real column's name ends in a space. */
  private static final Column POSITION =
      new Column("position ", ColumnType.of(ColumnType.Kind.BIGINT));

  @Override
  public ChangedRowsTask.Result run(Engine.Attempt attempt) throws IOException {
    DataFile file = data.files().get(0);
    SharedFile shared = requireNonNull(file.shared());
    BitSet deleted = shared.deleted();
    BitSet taken = new BitSet();
    if (ChangedRowsTask.visitsEveryRow(plan)) {
      taken.set(0, Math.toIntExact(shared.storedRows()));
    } else {
      findKeys(shared, taken);
    }
    taken.andNot(deleted);
    attempt.advance(file.rows());
    if (taken.isEmpty()) {
      return new ChangedRowsTask.Result(file, null, null);
    }
    String name = attempt.fileName("." + file.name());
    SortedInput candidates = sort(shared, taken, scratch.child(name + "-sort"));
    Projection projection = new Projection(candidates.ordering().schema(), plan.schema());
    Key ownKey = new Key(plan.schema(), plan.spec().key());
    ChangedRowsTask.Probe probe =
        new ChangedRowsTask.Probe(plan, new Key(plan.schema(), plan.fileKey()));
    try (Closer closer = new Closer()) {
      List<Cursor> cursors = new ArrayList<>();
      for (SortedInput input : inputs) {
        cursors.add(closer.add(input.cursor(KeyRange.ALL)));
      }
      InputCursor changes = new InputCursor(cursors);
      ChangedRowsTask.Collector changed =
          closer.add(
              new ChangedRowsTask.Collector(
                  ChangedRowsTask.rowsSpec(plan, scratch), name + "-rows"));
      ChangedRowsTask.Collector unchanged =
          closer.add(
              new ChangedRowsTask.Collector(
                  ChangedRowsTask.keysSpec(plan, scratch), name + "-keys"));
      SortedReader batches = closer.add(candidates.batches(KeyRange.ALL));
      for (LazyBatch batch = batches.next(); batch != null; batch = batches.next()) {
        Batch rows = projection.apply(batch.rows());
        Vector positions = batch.rows().column(plan.schema().size());
        BitSet matched = new BitSet();
        BitSet found = probe.changedRows(rows, new BitSet(), changes, matched);
        matched.andNot(found);
        changed.add(rows, found);
        unchanged.add(ownKey.of(rows), matched);
        found.stream().forEach(row -> deleted.set(Math.toIntExact(positions.value(row))));
      }
      return ChangedRowsTask.Result.of(
          file, deleted, scratch.child(name + "-deletes"), changed, unchanged);
    }
  }

  /** Returns the rows at these positions in the order of their keys, each with its position. */
  private SortedInput sort(SharedFile file, BitSet taken, Location directory) throws IOException {
    directory.makeDirectories();
    Schema numbered =
        new Schema(Stream.concat(plan.schema().columns().stream(), Stream.of(POSITION)).toList());
    Projection projection = new Projection(file.columns(), numbered);
    PrimitiveIterator.OfInt positions = taken.stream().iterator();
    try (BatchReader in = file.readUnsorted(file.columns(), taken);
        PartWriter out =
            new PartWriter(new PartSpec(directory, plan.format(), numbered, List.of()), "taken")) {
      for (Batch rows = in.next(); rows != null; rows = in.next()) {
        Batch all = projection.apply(rows);
        Vector own = all.column(plan.schema().size());
        own.clear();
        IntStream.range(0, rows.size()).forEach(row -> own.add(positions.nextInt()));
        out.append(all, 0, all.size());
        out.endOfBatch();
      }
      RunContext context = RunContext.serial(Reporter.NONE);
      return new Sorter(context, directory, MergeSizing.of(context.memory()))
          .sort(
              Dataset.empty(directory, plan.format(), numbered).only(List.of(out.finish().file())),
              Ordering.unique(numbered, plan.fileKey()))
          .sorted();
    }
  }

  private void findKeys(SharedFile file, BitSet found) throws IOException {
    Schema key = new Key(plan.schema(), plan.spec().key()).schema();
    List<Batch> shares = new ArrayList<>();
    for (SortedInput input : inputs) {
      Key own = new Key(input.ordering().schema(), plan.spec().key());
      try (Cursor cursor = input.cursor(KeyRange.ALL)) {
        while (!cursor.atEnd()) {
          Batch share = new Batch(key);
          shares.add(share);
          while (!cursor.atEnd() && share.memoryBytes() < KEY_BYTES) {
            share.addRange(own.of(cursor.rows()), cursor.row(), cursor.row() + cursor.left());
            cursor.skip(cursor.left());
          }
          if (shares.stream().mapToLong(Batch::memoryBytes).sum() >= KEY_BYTES) {
            find(file, key, shares, found);
            shares.clear();
          }
        }
      }
    }
    if (!shares.isEmpty()) {
      find(file, key, shares, found);
    }
  }

  private static void find(SharedFile file, Schema key, List<Batch> sorted, BitSet found)
      throws IOException {
    Schema stored = new Key(file.columns(), key.names()).schema();
    Projection projection = new Projection(stored, key);
    int position = 0;
    try (BatchReader in = file.readUnsorted(stored, null)) {
      for (Batch rows = in.next(); rows != null; rows = in.next()) {
        Tasks.checkNotStopped();
        Batch keys = projection.apply(rows);
        for (int row = 0; row < keys.size(); row++, position++) {
          for (Batch share : sorted) {
            int at = share.firstAtOrAfter(0, share.size(), keys, row);
            if (at < share.size() && share.compareRows(at, keys, row) == 0) {
              found.set(position);
            }
          }
        }
      }
    }
  }
}
