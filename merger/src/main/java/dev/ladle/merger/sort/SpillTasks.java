package dev.ladle.merger.sort;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.BatchLimit;
import dev.ladle.common.rows.BatchReader;
import dev.ladle.common.rows.Key;
import dev.ladle.common.rows.Projection;
import dev.ladle.common.rows.Vector;
import dev.ladle.common.run.Engine;
import dev.ladle.common.storage.Location;
import dev.ladle.formats.dataset.DataFile;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.merger.edit.Constant;
import dev.ladle.merger.edit.LazyBatch;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;

/** The tasks that write one input's sorted runs into {@code scratch}. */
record SpillTasks(Location scratch, Ordering ordering, BatchLimit chunkLimit, long segmentBytes) {
  record SortFile(SpillTasks spills, Dataset data, DataFile file)
      implements Engine.Task<SpillResult> {
    @Override
    public SpillResult run(Engine.Attempt attempt) throws IOException {
      return spills.spill(data, file, attempt);
    }
  }

  record MergeRuns(SpillTasks spills, List<SortedRun> runs) implements Engine.Task<SpillResult> {
    @Override
    public SpillResult run(Engine.Attempt attempt) throws IOException {
      return spills.mergeRuns(runs, attempt);
    }
  }

  private SpillResult spill(Dataset data, DataFile file, Engine.Attempt attempt)
      throws IOException {
    Projection projection = new Projection(data.schema(), ordering.schema());
    Batch chunk = new Batch(ordering.schema());
    List<SortedRun> runs = new ArrayList<>();
    long read = 0;
    long kept = 0;
    try (BatchReader in = data.read(file);
        SpillWriter out = newSpill()) {
      for (boolean more = true; more; ) {
        Batch batch = in.next();
        more = batch != null;
        if (batch != null) {
          chunk.addRange(projection.apply(batch), 0, batch.size());
          read += batch.size();
          attempt.advance(batch.size());
        }
        if (!chunk.isEmpty() && (!more || chunkLimit.fullness(chunk) >= 0.6)) {
          kept += writeSorted(chunk, out);
          runs.add(out.endRun());
          chunk.clear();
        }
      }
    }
    return new SpillResult(runs, read, kept);
  }

  private int writeSorted(Batch chunk, SpillWriter out) throws IOException {
    ordering
        .defaults()
        .forEach(
            (name, text) ->
                fillNulls(chunk, Constant.of(ordering.schema(), name, text, "--history")));
    Key key = ordering.key();
    key.sort(chunk);
    Batch rows = chunk;
    if (!key.ascends(chunk, 0, chunk.size())) {
      OnePerKey distinct = new OnePerKey(ordering);
      Batch keys = key.of(chunk);
      for (int row = 0; row < chunk.size(); row++) {
        distinct.add(chunk, keys, row);
      }
      rows = distinct.kept();
    }
    out.write(rows);
    return rows.size();
  }

  private static void fillNulls(Batch rows, Constant constant) {
    Vector column = rows.column(constant.column());
    IntStream.range(0, rows.size())
        .filter(column::isNull)
        .forEach(row -> column.setFrom(row, constant.value(), 0));
  }

  private SpillResult mergeRuns(List<SortedRun> runs, Engine.Attempt attempt) throws IOException {
    try (SortedReader in = new MergedRuns(runs, KeyRange.ALL, ordering);
        SpillWriter out = newSpill()) {
      long kept = 0;
      for (LazyBatch batch = in.next(); batch != null; batch = in.next()) {
        out.write(batch.rows());
        kept += batch.size();
        attempt.advance(batch.size());
      }
      return new SpillResult(List.of(out.endRun()), kept + in.collapsed(), kept);
    }
  }

  private SpillWriter newSpill() throws IOException {
    return new SpillWriter(
        scratch.child("run-" + Long.toHexString(ThreadLocalRandom.current().nextLong())),
        ordering,
        segmentBytes);
  }
}
