package dev.ladle.extractor.write;

import static java.util.Objects.requireNonNullElseGet;

import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Tasks;
import dev.ladle.common.run.Warning;
import dev.ladle.common.run.Words;
import dev.ladle.common.storage.Storage;
import dev.ladle.extractor.export.ExportBatch;
import dev.ladle.extractor.export.ExportColumn;
import dev.ladle.extractor.export.ExportMode;
import dev.ladle.extractor.export.ExportResult;
import dev.ladle.extractor.export.Exporter;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.source.SourceException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** Shares an export's batches among its writers, and keeps count of what they commit. */
public final class ExportRun {
  /** Writes one batch in one transaction. */
  public interface Writer {
    void write(ExportBatch batch) throws IOException;
  }

  /** Ends a transaction. */
  public interface Commit {
    void run() throws IOException;
  }

  private final ExportMode mode;
  private final Relation target;
  private final Reporter reporter;
  private final LongAdder committed = new LongAdder();
  private final LongAdder inDoubt = new LongAdder();
  private final LongAdder unmatched = new LongAdder();
  private final AtomicReference<@Nullable Exception> failure = new AtomicReference<>();

  public ExportRun(ExportMode mode, Relation target, Reporter reporter) {
    this.mode = mode;
    this.target = target;
    this.reporter = reporter;
  }

  public long committed() {
    return committed.sum();
  }

  /** Counts rows that the server may or may not have kept. */
  public void doubt(long rows) {
    inDoubt.add(rows);
  }

  /** {@code missed} counts the rows whose statement found nothing to change. */
  public void commit(int rows, long missed, Commit commit) throws IOException {
    inDoubt.add(rows);
    try {
      commit.run();
    } catch (SourceException e) { // Another try could write the rows twice.
      throw new LadleException(String.valueOf(e.getMessage()), e);
    }
    inDoubt.add(-rows);
    committed.add(rows);
    unmatched.add(missed);
  }

  /**
   * After a failure each writer finishes its transaction, so that the count of rows is sure. {@code
   * staged} then says what a staging table has left.
   */
  public void writeAll(
      Exporter.Rows rows, int writers, Writer writer, Runnable cancel, @Nullable String staged) {
    try (Reporter.Progress progress =
        reporter.progress("Writing " + target.name(), rows.estimate())) {
      Tasks.run(
          Collections.nCopies(writers, rows.batches()),
          writers,
          source -> {
            try {
              for (ExportBatch batch; (batch = next(source)) != null; ) {
                writer.write(batch);
                progress.advance(batch.rows().size());
              }
            } catch (IOException | RuntimeException e) {
              failure.compareAndSet(null, e);
            }
            return true;
          },
          cancel);
      if (failure.get() instanceof IOException e) {
        throw e;
      }
      if (failure.get() instanceof RuntimeException e) {
        throw e;
      }
    } catch (LadleException | IOException | UncheckedIOException e) {
      throw new LadleException(
              (e instanceof LadleException ? e.getMessage() : Words.sentence(Storage.reason(e)))
                  + " "
                  + requireNonNullElseGet(staged, this::whatStays),
              e)
          .like(e);
    }
  }

  private synchronized @Nullable ExportBatch next(ExportBatch.Source source) {
    try {
      return failure.get() == null ? source.next() : null;
    } catch (IOException
        | RuntimeException
            e) { // The failure is recorded under the lock, before another writer can read past the
      // bad row.
      failure.compareAndSet(null, e);
      return null;
    }
  }

  private String whatStays() {
    return "Rows committed to "
        + target.name()
        + ": "
        + Words.number(committed())
        + (inDoubt.sum() == 0 ? "" : ", and perhaps " + Words.number(inDoubt.sum()) + " more")
        + "."
        + (mode instanceof ExportMode.Insert && committed() + inDoubt.sum() > 0
            ? " Remove them before you run again; --staging-table makes an export all or nothing."
            : "");
  }

  public ExportResult report(List<? extends ExportColumn> fields) {
    for (ExportColumn field : fields) {
      if (field.rounded() > 0) {
        reporter.warning(
            Warning.DIGITS_LOST,
            "Column %s is %s, so %s lost digits after the point. ",
            field.column().name(),
            field.column().type(),
            Words.count(field.rounded(), "value"));
      }
    }
    long missed = mode instanceof ExportMode.Update ? unmatched.sum() : 0;
    if (missed > 0) {
      reporter.warning(
          Warning.UNMATCHED_ROWS,
          "Left out %s whose --update-key is not in %s. --update-mode allowinsert adds such rows.",
          Words.count(missed, "row"),
          target.name());
    }
    return new ExportResult(
        committed(), missed, fields.stream().mapToLong(ExportColumn::rounded).sum());
  }
}
