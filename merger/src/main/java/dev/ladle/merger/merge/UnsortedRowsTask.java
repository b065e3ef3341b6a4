package dev.ladle.merger.merge;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.BatchReader;
import dev.ladle.common.rows.Key;
import dev.ladle.common.rows.Projection;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.Engine;
import dev.ladle.common.run.Tasks;
import dev.ladle.common.storage.Location;
import dev.ladle.formats.dataset.DataFile;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.PartSpec;
import dev.ladle.formats.dataset.PartWriter;
import dev.ladle.formats.dataset.SharedFile;
import dev.ladle.merger.sort.Cursor;
import dev.ladle.merger.sort.KeyRange;
import dev.ladle.merger.sort.SortedInput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/**
 * Takes out of one unsorted shared file the rows whose keys an input has, so that the merge decides
 * on them.
 *
 * @param data has just that file
 */
record UnsortedRowsTask(MergePlan plan, Dataset data, List<SortedInput> inputs, Location scratch)
    implements Engine.Task<ChangedRowsTask.Result> {
  /** The file's keys are read once for each such share of an input's. */
  private static final long KEY_BYTES = 16 << 20;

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
    deleted.or(taken);
    Projection projection = new Projection(shared.columns(), plan.schema());
    try (BatchReader in = shared.readUnsorted(shared.columns(), taken);
        PartWriter out =
            new PartWriter(
                new PartSpec(scratch, plan.format(), plan.schema(), List.of()), name + "-rows")) {
      for (Batch rows = in.next(); rows != null; rows = in.next()) {
        out.append(projection.apply(rows), 0, rows.size());
        out.endOfBatch();
      }
      return new ChangedRowsTask.Result(
          new DataFile(
              file.name(),
              file.bytes(),
              shared.storedRows() - deleted.cardinality(),
              shared.withDeleted(deleted, scratch.child(name + "-deletes"))),
          out.finish().file(),
          null);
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
