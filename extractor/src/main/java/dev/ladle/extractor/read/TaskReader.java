package dev.ladle.extractor.read;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.BatchLimit;
import dev.ladle.common.rows.Key;
import dev.ladle.common.run.Engine;
import dev.ladle.common.run.Tasks;
import dev.ladle.extractor.schema.ValueLosses;
import dev.ladle.extractor.source.SourceDatabase;
import dev.ladle.extractor.source.Throttle;
import dev.ladle.formats.dataset.PartSpec;
import dev.ladle.formats.dataset.PartWriter;
import java.io.IOException;

/** Gathers one task's rows into batches, then transforms, sorts and writes each batch. */
final class TaskReader implements SourceDatabase.RowListener {
  private static final int ROWS_BETWEEN_REPORTS = 4096;

  // A batch that gets this far will most likely fill, and its rows so far predict its final size.
  private static final double FULL_ENOUGH_TO_RESERVE = 0.15;

  private final ReadTask task;
  private final PartWriter out;
  private final Engine.Attempt attempt;
  private final BatchLimit limit;
  private final Throttle throttle;
  private final int rowsBetweenReports;
  private final Batch batch;
  private long batchBytes;
  private int unreported;
  private boolean reserved;

  TaskReader(ReadTask task, PartWriter out, Engine.Attempt attempt) {
    this.task = task;
    this.out = out;
    this.attempt = attempt;
    this.limit =
        task.output().spec().format().rowGroups().isPresent()
            ? BatchLimit.ROW_GROUP.sharedBy(task.readers(), attempt.memory())
            : BatchLimit.STEP;
    double rate = task.rowsPerSecond();
    this.throttle = new Throttle(rate);
    this.rowsBetweenReports =
        rate == 0 ? ROWS_BETWEEN_REPORTS : (int) Math.min(ROWS_BETWEEN_REPORTS, rate / 20 + 1);
    this.batch = new Batch(task.output().mapping().schema());
  }

  TaskResult read(SourceDatabase.Reader reader) throws IOException {
    ValueLosses losses = reader.read(task.splits().splits(), task.output().mapping(), batch, this);
    report();
    flush();
    return new TaskResult(out.finish(), losses);
  }

  @Override
  public void added(long bytes) throws IOException {
    batchBytes += bytes;
    if (batch.size() >= limit.rows() || (batchBytes >= limit.bytes() / 64 && isFull())) {
      flush();
    }
    if (++unreported == rowsBetweenReports) {
      report();
    }
  }

  private void report() throws IOException {
    attempt.advance(unreported);
    throttle.pass(unreported);
    unreported = 0;
    Tasks.checkNotStopped();
  }

  // Measuring the batch takes a pass over its columns, so it is done only now and then.
  private boolean isFull() {
    batchBytes = 0;
    double fullness = limit.fullness(batch);
    if (!reserved && fullness >= FULL_ENOUGH_TO_RESERVE && fullness < 1) {
      reserved = true;
      batch.reserve(Math.min(limit.rows(), (int) (batch.size() / fullness * 1.05)));
    }
    return fullness >= 1;
  }

  private void flush() throws IOException {
    Batch rows = task.output().transform().apply(task.output().mapping().masker().apply(batch));
    PartSpec spec = task.output().spec();
    if (!spec.key().isEmpty()) {
      new Key(spec.schema(), spec.key()).sort(rows);
    }
    out.writeGroup(rows);
    batch.clear();
  }
}
