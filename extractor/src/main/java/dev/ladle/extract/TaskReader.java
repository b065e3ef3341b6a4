package dev.ladle.extract;

import dev.ladle.mapping.RowDecoder;
import dev.ladle.mapping.RowMapping;
import dev.ladle.mysql.Session;
import dev.ladle.mysql.Sql;
import dev.ladle.partition.PartSpec;
import dev.ladle.partition.PartWriter;
import dev.ladle.rows.Batch;
import dev.ladle.rows.BatchLimit;
import dev.ladle.rows.Key;
import dev.ladle.run.Engine;
import dev.ladle.run.Tasks;
import java.io.IOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.function.LongConsumer;

/** Reads one task's splits into one file. */
final class TaskReader {
  private static final int ROWS_BETWEEN_REPORTS = 4096;
  // A batch that gets this far will most likely fill, and its rows so far tell its final size.
  private static final double FULL_ENOUGH_TO_RESERVE = 0.15;

  private final PartSpec spec;
  private final RowDecoder decoder;
  private final BatchLimit limit;
  private final Pace pace;
  private final Batch batch;
  private long batchBytes;
  private boolean reserved;

  /** Hears of rows as they arrive, and may hold the reader back. */
  record Pace(int rowsAtOnce, LongConsumer arrived) {
    static Pace of(Engine.Attempt attempt, double maxRowsPerSecond) {
      if (maxRowsPerSecond == 0) {
        return new Pace(ROWS_BETWEEN_REPORTS, attempt::advance);
      }
      Throttle throttle = new Throttle(maxRowsPerSecond);
      return new Pace(
          (int) Math.min(ROWS_BETWEEN_REPORTS, maxRowsPerSecond / 20 + 1),
          rows -> {
            attempt.advance(rows);
            throttle.pass(rows);
          });
    }
  }

  TaskReader(PartSpec spec, RowMapping mapping, int readers, Pace pace) {
    this.spec = spec;
    this.decoder = mapping.decoder();
    this.limit =
        spec.format().isParquet() ? BatchLimit.ROW_GROUP.sharedBy(readers) : BatchLimit.STEP;
    this.pace = pace;
    this.batch = new Batch(spec.schema());
  }

  TaskResult read(Session session, ReadPlan.Task task, String fileName) throws IOException {
    try (PartWriter out = new PartWriter(spec, fileName)) {
      for (Sql split : task.splits()) {
        session.stream(split, result -> readSplit(result, out));
      }
      flush(out);
      return new TaskResult(out.finish(), decoder.losses());
    }
  }

  private void readSplit(ResultSet result, PartWriter out) throws SQLException, IOException {
    decoder.begin(result);
    int unreported = 0;
    for (long bytes; (bytes = decoder.addNextRow(result, batch)) >= 0; ) {
      batchBytes += bytes;
      if (batch.size() >= limit.rows() || (batchBytes >= limit.bytes() / 64 && isFull())) {
        flush(out);
      }
      if (++unreported == pace.rowsAtOnce) {
        pace.arrived.accept(unreported);
        unreported = 0;
        Tasks.checkNotStopped();
      }
    }
    if (unreported > 0) {
      pace.arrived.accept(unreported);
    }
  }

  // Weighing the batch takes a pass over its columns, so it is done only now and then.
  private boolean isFull() {
    batchBytes = 0;
    double fullness = limit.fullness(batch);
    if (!reserved && fullness >= FULL_ENOUGH_TO_RESERVE && fullness < 1) {
      reserved = true;
      batch.reserve(Math.min(limit.rows(), (int) (batch.size() / fullness * 1.05)));
    }
    return fullness >= 1;
  }

  private void flush(PartWriter out) throws IOException {
    if (!spec.key().isEmpty()) {
      new Key(spec.schema(), spec.key()).sort(batch);
    }
    out.writeGroup(batch);
    batch.clear();
  }
}
